<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="shop::1" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="shop::1" name="shop::1::2 Weak" time="0.163">
      <system-out>Score 100.0, risk low.</system-out>
    </testcase>
  </testsuite>
</testsuites>