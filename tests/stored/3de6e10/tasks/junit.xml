<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="tasks::tea" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="tasks::tea" name="tasks::tea::1 tea" time="7.092">
      <system-out>Score 70.0, risk medium.
mutation_score at tasks::tea::1 test_cases/tea.yaml:6: Its checks caught 2 of the 5 mutants that count. Assert what the survivors changed.
surviving_mutant at tasks::tea::1 site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at tasks::tea::1 site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at tasks::tea::1 site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.</system-out>
    </testcase>
  </testsuite>
</testsuites>