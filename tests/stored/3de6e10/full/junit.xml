<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="3" failures="3" errors="0" skipped="0">
  <testsuite name="shop::1" tests="3" failures="3" errors="0" skipped="0">
    <testcase classname="shop::1" name="shop::1::1 Strong" time="0.246">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</failure>
      <system-out>Score 85.0, risk major.
about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::2 Weak" time="0.265">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::2 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
mutation_score at shop::1::2 features/steps/steps.py:16: Its checks caught 0 of the 5 mutants that count. Assert what the survivors changed.</failure>
      <system-out>Score 60.0, risk critical.
about_something_else at shop::1::2 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
mutation_score at shop::1::2 features/steps/steps.py:16: Its checks caught 0 of the 5 mutants that count. Assert what the survivors changed.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::3 Broken" time="1.478">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::3 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
invented_locator at shop::1::3 features/steps/steps.py:23: It fails (test defect). The test looks for `id=invented-name`, which is not in the source, the page or the requirement. Use a locator that the application has.
only_a_lookup at shop::1::3 features/steps/steps.py:6: `I check` finds an element, and asserts nothing about it. Assert the result that the step names.
beside_the_requirement at shop::1::3 features/steps/steps.py:6: Nothing that the checks observe is named in the requirement. Assert the result that the requirement promises.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.
invented at shop::1::3 features/steps/steps.py:23: `id=invented-name` is neither in the source nor in any page that the run saw, and the requirement does not name it. Use a locator that the application has; a check that this one is absent can never fail.</failure>
      <system-out>Score 26.7, risk critical.
about_something_else at shop::1::3 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
invented_locator at shop::1::3 features/steps/steps.py:23: It fails (test defect). The test looks for `id=invented-name`, which is not in the source, the page or the requirement. Use a locator that the application has.
only_a_lookup at shop::1::3 features/steps/steps.py:6: `I check` finds an element, and asserts nothing about it. Assert the result that the step names.
beside_the_requirement at shop::1::3 features/steps/steps.py:6: Nothing that the checks observe is named in the requirement. Assert the result that the requirement promises.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.
invented at shop::1::3 features/steps/steps.py:23: `id=invented-name` is neither in the source nor in any page that the run saw, and the requirement does not name it. Use a locator that the application has; a check that this one is absent can never fail.</system-out>
    </testcase>
  </testsuite>
</testsuites>