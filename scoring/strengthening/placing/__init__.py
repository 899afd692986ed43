"""Places an assertion: in the place of a loose check, among a test's statements, or in a step of its scenario."""

from collections.abc import Iterator

from scoring.strengthening.changes import Change
from scoring.strengthening.group import Group
from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.placing.events import as_an_event
from scoring.strengthening.placing.new_steps import as_existing_step, as_new_step
from scoring.strengthening.placing.own_statements import as_a_statement
from scoring.strengthening.placing.tightening import tightened
from scoring.strengthening.placing.within_steps import within_step
from scoring.strengthening.wanted import Wanted


def placings(group: Group, test: InspectedTest, wanted: Wanted) -> Iterator[Change | None]:
    """Yields the change for each way to place the assertion, the best first. One that does not work gives None."""
    if wanted.query.aspect.is_an_event:
        yield as_an_event(group, test, wanted)
        return
    yield tightened(group, test, wanted)
    if not test.test.has_gherkin:
        yield as_a_statement(group, test, wanted) or as_an_event(group, test, wanted)
        return
    yield as_existing_step(group, test, wanted)
    if wanted.belongs:
        yield within_step(group, test, wanted, spelled_out=False)
    if test.has_a_context:
        yield as_new_step(group, test, wanted)
    # A check in a step whose words are about something else would mislead its reader.
    if test.steps[wanted.moment].type == "then" and (wanted.belongs or not test.has_a_context):
        yield within_step(group, test, wanted, spelled_out=True)
