<?xml version='1.0' encoding='utf-8'?>
<testsuites name="e2eval" tests="2" failures="0" errors="0" skipped="0">
  <testsuite name="till::till" tests="2" failures="0" errors="0" skipped="0">
    <testcase classname="till::till" name="till::till::one-tea One tea" time="0.270">
      <system-out>Score 85.0, risk medium.
mutation_score at till::till::one-tea features/steps/till.py:13: Its checks caught 2 of the 5 mutants that count. Assert what the survivors changed.
surviving_mutant at till::till::one-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at till::till::one-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at till::till::one-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.</system-out>
    </testcase>
    <testcase classname="till::till" name="till::till::another-tea Another tea" time="0.173">
      <system-out>Score 85.0, risk major.
depends_on_order at till::till::another-tea features/till.feature:10: It passes only after the scenarios before it in its file, and fails alone. Make what it needs in a Given step or the Background.
mutation_score at till::till::another-tea features/steps/till.py:13: Its checks caught 2 of the 5 mutants that count. Assert what the survivors changed.
surviving_mutant at till::till::another-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at till::till::another-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.
surviving_mutant at till::till::another-tea site/app.js:3: No test notices a fault on this line. Assert what it changed, in one of the tests that run it.</system-out>
    </testcase>
  </testsuite>
</testsuites>