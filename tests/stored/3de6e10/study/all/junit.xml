<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="3" failures="3" errors="0" skipped="0">
  <testsuite name="shop::1" tests="3" failures="3" errors="0" skipped="0">
    <testcase classname="shop::1" name="shop::1::1 Strong" time="0.000">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</failure>
      <system-out>Score 70.0, risk major.
about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::2 Weak" time="0.000">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::2 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</failure>
      <system-out>Score 70.0, risk major.
about_something_else at shop::1::2 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</system-out>
    </testcase>
    <testcase classname="shop::1" name="shop::1::3 Broken" time="0.000">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::3 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
only_a_lookup at shop::1::3 features/steps/steps.py:6: `I check` finds an element, and asserts nothing about it. Assert the result that the step names.
beside_the_requirement at shop::1::3 features/steps/steps.py:6: Nothing that the checks observe is named in the requirement. Assert the result that the requirement promises.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.</failure>
      <system-out>Score 35.0, risk major.
about_something_else at shop::1::3 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.
only_a_lookup at shop::1::3 features/steps/steps.py:6: `I check` finds an element, and asserts nothing about it. Assert the result that the step names.
beside_the_requirement at shop::1::3 features/steps/steps.py:6: Nothing that the checks observe is named in the requirement. Assert the result that the requirement promises.
no_oracle at shop::1::3 features/test.feature:5: The scenario's code has no check that can fail. Assert the expected result in the Then step.</system-out>
    </testcase>
  </testsuite>
</testsuites>