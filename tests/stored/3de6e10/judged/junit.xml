<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="3" failures="0" errors="0" skipped="1">
  <testsuite name="shop::1" tests="3" failures="0" errors="0" skipped="1">
    <testcase classname="shop::1" name="shop::1::1 Strong" time="0.000">
      <system-out>Score 100.0, risk low.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::2 Weak" time="0.000">
      <skipped message="There is too little evidence for a verdict." />
      <system-out>Score N/A, risk unknown.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::3 Broken" time="0.000">
      <system-out>Score N/A, risk major.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.</system-out>
    </testcase>
  </testsuite>
</testsuites>