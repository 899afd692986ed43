<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="rates::1" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="rates::1" name="rates::1::1 One" time="0.146">
      <system-out>Score 83.3, risk major.
beside_the_requirement at rates::1::1 features/steps/steps.py:23: Nothing that the checks observe is named in the requirement. Assert the result that the requirement promises.</system-out>
    </testcase>
  </testsuite>
</testsuites>