<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="1" failures="1" errors="0" skipped="0">
  <testsuite name="shop::1" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="shop::1" name="shop::1::1 Weak" time="0.000">
      <failure type="about_something_else" message="No step shares a word with the requirement.">about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</failure>
      <system-out>Score 70.0, risk major.
about_something_else at shop::1::1 features/test.feature:5: No step shares a word with the requirement. Move it to the requirement that it tests.</system-out>
    </testcase>
  </testsuite>
</testsuites>