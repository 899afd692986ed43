<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="3" failures="1" errors="1" skipped="0">
  <testsuite name="shop::1" tests="3" failures="1" errors="1" skipped="0">
    <testcase classname="shop::1" name="shop::1::1 Strong" time="2.154">
      <error type="experiments_pending" message="It fails (indeterminate). Its experiments have not all run.">experiments_pending at shop::1::1 features/test.feature:5: It fails (indeterminate). Its experiments have not all run. Add --resume, and --experiments if they are off.</error>
      <system-out>Score N/A, risk unknown.
experiments_pending at shop::1::1 features/test.feature:5: It fails (indeterminate). Its experiments have not all run. Add --resume, and --experiments if they are off.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::2 Weak" time="0.251">
      <system-out>Score N/A, risk low.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::3 Broken" time="2.162">
      <failure type="invented_locator" message="It fails (test defect). The test looks for `id=invented-name`, which is not in the source, the page or the requirement.">invented_locator at shop::1::3 features/steps/steps.py:23: It fails (test defect). The test looks for `id=invented-name`, which is not in the source, the page or the requirement. Use a locator that the application has.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.
invented at shop::1::3 features/steps/steps.py:23: `id=invented-name` is neither in the source nor in any page that the run saw, and the requirement does not name it. Use a locator that the application has; a check that this one is absent can never fail.</failure>
      <system-out>Score N/A, risk critical.
invented_locator at shop::1::3 features/steps/steps.py:23: It fails (test defect). The test looks for `id=invented-name`, which is not in the source, the page or the requirement. Use a locator that the application has.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.
invented at shop::1::3 features/steps/steps.py:23: `id=invented-name` is neither in the source nor in any page that the run saw, and the requirement does not name it. Use a locator that the application has; a check that this one is absent can never fail.</system-out>
    </testcase>
  </testsuite>
</testsuites>