"""Each hard gate caps a test's score. The caps are in `scoring/scores/formulas.py`."""

from enum import StrEnum


class Gate(StrEnum):
    STEP_CODE_NOT_PARSEABLE = "step_code_not_parseable"
    SCENARIO_MISSING = "scenario_missing"
    MISSING_STEP_IMPLEMENTATION = "missing_step_implementation"
    CRITICAL_ORACLE_GAP = "critical_oracle_gap"
    BASELINE_TEST_FAILED = "baseline_test_failed"
    BASELINE_TEST_TIMEOUT = "baseline_test_timeout"
    MUTATION_SCORE_ZERO = "mutation_score_zero"
    FLAKY_RUNTIME = "flaky_runtime"
