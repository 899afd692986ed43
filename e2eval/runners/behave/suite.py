"""Makes a test of each scenario and each Outline row that Behave would run."""

import os
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from behave.model import ScenarioOutline
from behave.tag_expression import make_tag_expression
from behave.tag_expression.parser import TagExpressionError

from e2eval.errors import InputError
from e2eval.files.names import well_named
from e2eval.files.text import read_test_text
from e2eval.inputs.requirements import requirements_in
from e2eval.runners.base import project_id_of
from e2eval.runners.behave.code import read_code
from e2eval.runners.behave.layout import Layout
from e2eval.runners.gherkin import described, ids_of, tags_of
from e2eval.settings import Settings
from scoring.analysis.steps.gherkin import NoScenarioError, scenarios_in
from scoring.analysis.steps.outlines import outlines_in, tables_of
from scoring.model.inventory import ProjectText, Test
from scoring.model.naming import name_some, slug

CONFIGURED_TAGS = "{config.tags}"

# Whether a scenario with this name and these tags is selected.
Selection = Callable[[str, set[str]], bool]


def read_suite(layout: Layout, settings: Settings) -> tuple[list[Test], list[str]]:
    """Returns the tests, and warnings about their files and requirements."""
    requirements = requirements_in([layout.root, layout.base], settings.requirements_file)
    code = read_code(layout)
    is_selected = _selection(layout, settings)
    tests = []
    taken = Counter[tuple[str, str]]()
    features, warnings = well_named(layout.features)
    if layout.strays:
        names = name_some([stray.relative_to(layout.root).as_posix() for stray in layout.strays])
        warnings.append(
            f"{names}: left out, since there is no steps/ folder beside or above. Move Behave's own to the suite."
        )
    for feature in features:
        path = feature.relative_to(layout.root).as_posix()
        text = read_test_text(feature)
        project = ProjectText(
            files={path: text, **code},
            folder=str(layout.root),
            base=layout.base.relative_to(layout.root).as_posix(),
            language=layout.settings.get("lang"),
        )
        name = slug(os.path.relpath(feature.with_suffix(""), layout.base))
        earlier: list[int] = []
        scenarios = _scenarios(text, project.language)
        for scenario, test_id in zip(scenarios, ids_of(scenarios), strict=True):
            requirement = requirements.linked_by(tags_of(scenario)) or described(scenario, name)
            taken[requirement.id, test_id] += 1  # before selection, which must not change an id
            if isinstance(scenario, ScenarioOutline):
                empty_tables = _selected_empty_tables(scenario, is_selected)
                is_wanted = bool(empty_tables)
            else:
                empty_tables = ()
                is_wanted = scenario is None or is_selected(scenario.name, scenario.effective_tags)
            if is_wanted:
                number = taken[requirement.id, test_id]
                tests.append(
                    Test(
                        runner="behave",
                        project_id=project_id_of(layout.root, settings),
                        requirement_id=requirement.id,
                        test_id=test_id if number == 1 else f"{test_id}~{number}",
                        requirement=requirement.text,
                        project=project,
                        file=path,
                        line=scenario.line if scenario else None,
                        earlier_lines=tuple(earlier),
                        empty_tables=empty_tables,
                    )
                )
                if scenario and not empty_tables:
                    earlier.append(scenario.line)
    if taken and not tests and not settings.tags:
        cure = "Correct `default_tags` or `name` there, with no quotes or comment on the line, or give --tags"
        raise InputError(f"{layout.root}: Behave's settings select none of its scenarios. {cure}.")
    return tests, warnings + requirements.unlinked({requirement_id for requirement_id, _ in taken})


def _scenarios(text: str, language: str | None) -> list[Any]:
    """A file that does not parse is one test, None, whose finding says why.

    An Outline with empty Examples is among them too, and stands for the rows that a hook may add.
    """
    try:
        scenarios = scenarios_in(text, language)
    except NoScenarioError:
        return [None]
    without_rows = [outline for outline in outlines_in(text, language).values() if not all(tables_of(outline).values())]
    return sorted([*scenarios, *without_rows], key=lambda scenario: scenario.line)


def _selection(layout: Layout, settings: Settings) -> Selection:
    own = layout.settings
    try:
        configured = make_tag_expression(own.get("config_tags") or own.get("default_tags") or "")
        given = [text.replace(CONFIGURED_TAGS, str(configured)) for text in settings.tags]
        tags = make_tag_expression(given) if given else configured
    except TagExpressionError as error:
        place = "--tags" if settings.tags else f"{layout.root}: the tags in Behave's settings"
        raise InputError(f"{place}: {str(error).splitlines()[0]} Write it like `@smoke and not @wip`.") from error
    names = "|".join(own.get("name") or ())
    return lambda name, its_tags: bool(tags.check(its_tags) and re.search(names, name))


def _selected_empty_tables(outline: Any, is_selected: Selection) -> tuple[int, ...]:
    tags = {examples.line: examples.tags for examples in outline.examples}
    empty = [line for line, rows in tables_of(outline).items() if not rows]
    return tuple(line for line in empty if is_selected(outline.name, {*outline.effective_tags, *tags.get(line, ())}))
