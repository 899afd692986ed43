"""Describes a statement with a check that cannot fail, and what a mender makes of it."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from scoring.analysis.steps.modules import Function, Module
from scoring.model.data_flow import Check, Flaw
from scoring.strengthening.changes import Splice
from scoring.strengthening.reading.source import rewritten, written

EMPTY_LOOP = "Its loop checked nothing when it found nothing."


class BlindCheck(NamedTuple):
    node: ast.stmt
    function: Function
    module: Module
    checks: Sequence[Check]
    """These are the checks in the statement, as the Then steps run them."""
    expects_nothing: bool
    """Some step that runs it says `not`, `hidden` or the like."""

    def has(self, *flaws: Flaw) -> bool:
        return any(check.flaw in flaws for check in self.checks)

    def text(self, node: ast.AST) -> str:
        return written(node, self.module)

    def rewritten(self, statement: str) -> Splice:
        return rewritten(self.node, self.module, statement)


class Mend(NamedTuple):
    reason: str
    splice: Splice
    imports: Sequence[Splice] = ()
