"""The scope is what a run set out to measure, as far as that shapes its report."""

from enum import StrEnum

from scoring.model.agents import Judge
from scoring.model.changes import Change
from scoring.model.coverage import CoverageMethod
from scoring.model.values import Value
from scoring.model.waivers import Waiver


class Mode(StrEnum):
    BASIC = "basic"
    FULL = "full"


class Scope(Value):
    mode: Mode
    seed: int = 0
    stability_runs: int = 1
    coverage: CoverageMethod | None = None
    judge: Judge = Judge.NONE
    model: str | None = None
    review_runs: int = 1
    mutation_hypotheses: bool = False
    experiments: bool = True
    waivers: tuple[Waiver, ...] = ()
    fail_under: float | None = None
    since: Change | None = None
    is_quick: bool = False
    application_versions: dict[str, str] = {}
    """It maps each project to a hash of its application's files without the tests, where those are known."""
    passed_before: dict[str, str] = {}
    """It maps each test that passed in `--baseline`, on another version of its application, to its content's hash."""

    @property
    def judge_name(self) -> str:
        return f"{self.judge}:{self.model}" if self.model else self.judge.value
