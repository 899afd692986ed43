"""Makes a test of each scenario and each Outline row of playwright-bdd."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from behave.model import Rule, ScenarioOutline

from e2eval.inputs.requirements import Requirements
from e2eval.runners.gherkin import described, ids_of, tags_of
from e2eval.runners.playwright.bdd import BddSuite
from e2eval.runners.playwright.selection import is_selected
from e2eval.settings import Settings
from scoring.analysis.steps.gherkin import NoScenarioError, scenarios_in
from scoring.model.inventory import Test, with_distinct_ids
from scoring.model.naming import slug
from scoring.runners.playwright.bdd.features import as_behave_reads_it, meet, tags_in_the_path


def scenarios_of(whole_file: Test, suite: BddSuite, requirements: Requirements, settings: Settings) -> Iterator[Test]:
    """Yields those that are selected. A file that does not parse is one test, whose finding says why."""
    path = whole_file.file
    try:
        scenarios = scenarios_in(as_behave_reads_it(whole_file.project.files[path]), whole_file.project.language)
    except NoScenarioError:
        yield whole_file
        return
    tests = []
    for scenario, test_id in zip(scenarios, ids_of(scenarios), strict=True):
        requirement = requirements.linked_by(tags_of(scenario)) or described(scenario, whole_file.requirement_id)
        changes = {"requirement_id": requirement.id, "requirement": requirement.text, "test_id": test_id}
        tests.append(whole_file.model_copy(update=changes | {"line": scenario.line}))
    configured = list(filter(None, [suite.word("tags")]))
    for scenario, test in zip(scenarios, with_distinct_ids(tests), strict=True):  # selection must not change an id
        tags = list(dict.fromkeys([*tags_in_the_path(path), *reversed(tags_of(scenario))]))
        written = [f"@{tag}" for tag in tags]
        if meet(tags, configured) and is_selected(f"{path}.spec.js", _titles_of(scenario), written, settings):
            yield test


def id_of_feature(file: Path, suite: BddSuite, root: Path) -> str:
    """Returns `admin-cart` for `features/admin/cart.feature`."""
    base = suite.features_folder if file.is_relative_to(suite.features_folder) else root
    return slug(file.relative_to(base).with_suffix("").as_posix()) or "feature"


def _titles_of(scenario: Any) -> list[str]:
    """Returns the titles of the test that is generated for it, unless the project has its own format for rows."""
    titles = [scenario.name]
    written = scenario
    if isinstance(scenario.parent, ScenarioOutline):
        written = scenario.parent
        filled_in = scenario.name.rpartition(" -- @")[0]
        number = [row.line for row in written.scenarios].index(scenario.line) + 1
        titles = [written.name, f"Example #{number}" if filled_in == written.name else filled_in]
    if isinstance(written.parent, Rule):
        titles.insert(0, written.parent.name)
    return [scenario.feature.name, *titles]
