"""Says whether a wrong value stands in the very text that a test checks."""

import re
from dataclasses import dataclass, field

from scoring.analysis.sentences import quoted_in
from scoring.model.data_flow import DataFlow, Read, Source, StepFlow
from scoring.model.observations import Difference
from scoring.model.trace import Trace
from scoring.scores.dynamic.survivors import TEXT_ASPECTS, looks_at

NOT_OF_ELEMENTS = re.compile(r"title|url|screenshot|window", re.IGNORECASE)


@dataclass(frozen=True)
class CheckedText:
    """A Then step checks a text if it reads it, or if its sentence or table names a value in it."""

    flow: DataFlow = field(default_factory=DataFlow)
    trace: Trace = field(default_factory=Trace)

    def holds(self, difference: Difference) -> bool:
        return any(self._is_checked_by(step, difference) for step in self._steps_that_met(difference))

    def is_read(self, difference: Difference) -> bool:
        """Says whether a check reads that very element's text, whatever its step's words name."""
        reads = (read for step in self._steps_that_met(difference) for read in _sound_reads(step))
        return any(looks_at(read, difference) for read in reads if read.aspect in TEXT_ASPECTS)

    def _steps_that_met(self, difference: Difference) -> list[StepFlow]:
        if not (difference.is_of_text and difference.original):
            return []
        return [step for step in self.flow.steps_on(difference.lines) if step.type == "then"]

    def _is_checked_by(self, step: StepFlow, difference: Difference) -> bool:
        text = difference.original or ""
        reads = _sound_reads(step)
        named = [*quoted_in(step.text), *step.table]
        if not self.flow.has_gherkin:
            other_aspect = "text" if difference.fact.endswith("@value") else "value"
            if reads and all(read.aspect == other_aspect for read in reads):
                return False  # a field and a text may have the same words, but neither includes the other
            if not any(read.source is Source.PAGE for read in reads):
                named = []  # the statement may look for that value in a database
        if text in named:
            return True
        if any(looks_at(read, difference) for read in reads if read.aspect in TEXT_ASPECTS):
            return True
        if reads and all(looks_at(read, difference) is False for read in reads):
            return False
        if any(_stands_in(value, text) for value in named):
            return True
        return any(_stands_in(text, reading) for reading in self._readings_of(step))

    def _readings_of(self, step: StepFlow) -> list[str]:
        """Returns what the browser answered to the step in the test's baseline."""
        positions = {position for position, ran in enumerate(self.trace.steps) if ran.line == step.evidence.line_start}
        commands = (command for command in self.trace.commands if command.step in positions)
        return [command.value for command in commands if command.value and not NOT_OF_ELEMENTS.search(command.name)]


def _sound_reads(step: StepFlow) -> list[Read]:
    return [read for check in step.checks if not check.flaw for read in check.reads]


def _stands_in(part: str, whole: str) -> bool:
    words = " ".join(part.split())
    return bool(words and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", " ".join(whole.split())))
