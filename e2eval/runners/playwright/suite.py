"""Makes a test of each `test(...)` that opens a browser, in the files that the configuration takes.

The scenarios of playwright-bdd are tests too, and the specs that it generates for them are not.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.names import well_named
from e2eval.files.text import read_test_text
from e2eval.inputs.requirements import Requirement, requirements_in
from e2eval.runners.base import FoundTests, NotItsTestsError, project_id_of
from e2eval.runners.playwright.bdd import BddSuite
from e2eval.runners.playwright.code import SuiteCode
from e2eval.runners.playwright.configuration import TEST_SUFFIXES, Configuration
from e2eval.runners.playwright.scenarios import id_of_feature, scenarios_of
from e2eval.runners.playwright.selection import is_selected
from e2eval.settings import Settings
from sandbox.applications.project import list_project
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.inventory import ProjectText, Test, with_distinct_ids
from scoring.model.naming import name_some, slug
from scoring.runners.playwright import POSITION
from scoring.runners.playwright.bdd import HAS_OTHER_STEPS
from scoring.runners.playwright.outline import WrittenTest, outline_of
from scoring.runners.playwright.titles import SEPARATOR, id_of, in_words

CONFIGURATION = "configuration"
"""Under this name, a test's details have the path of its configuration within the project."""
SAYS_ONLY_THAT_IT_IS_A_TEST = re.compile(r"\b(e2e|spec|specs|src|test|tests)\b|\.\w+$")


class SuiteReader:
    def __init__(self, configuration: Path, root: Path, settings: Settings) -> None:
        self._configuration = configuration
        self._root = root
        self._settings = settings
        self._code = SuiteCode(self._root)
        self._requirements = requirements_in([self._root], settings.requirements_file)
        self._without_a_browser = 0
        self._without_tests: list[str] = []

    def read(self, path: Path) -> FoundTests:
        configuration = Configuration(self._configuration)
        projects = configuration.projects(self._settings.project)
        is_narrowed = bool(self._settings.tags or self._settings.grep or self._settings.project)
        everything = [self._root / name for name in list_project(self._root).files]
        suites = [BddSuite(options, everything) for options in configuration.bdd_options(projects)]
        of_specs = [one for one in projects if not any(map(one.is_made_by, configuration.bdd_calls))]
        scripts = [file for file in everything if file.suffix in TEST_SUFFIXES and file.is_relative_to(path)]
        written = [file for file in scripts if not any(suite.has_generated(file) for suite in suites)]
        files, warnings = well_named([file for file in written if any(one.takes(file) for one in of_specs)])
        tests = [test for file in files for test in self._tests_in(file)]
        scenarios: dict[str, Test] = {}  # several projects may have the same
        for suite in suites:
            features, about_names = well_named([file for file in suite.features if file.is_relative_to(path)])
            warnings += about_names
            scenarios = {test.location: test for test in self._scenarios_in(features, suite)} | scenarios
        tests += sorted(scenarios.values(), key=lambda test: (test.file, test.line or 0))
        if not tests and self._settings.grep:
            raise InputError(f"{path}: no test in it matches --grep {self._settings.grep}. Change that.")
        if not tests and not self._settings.tags and suites:
            raise InputError(
                f"{path}: {self._configuration.name} takes no scenario in it. "
                "Check the features and the tags that it gives to playwright-bdd."
            )
        if not tests and not self._settings.tags:
            raise NotItsTestsError(
                f"{path}: {self._configuration.name} takes no test in it that opens a browser. "
                "Check its testDir and testMatch, which e2eval reads only where they are written out."
            )
        if self._without_a_browser:
            warnings.append(f"Tests that open no browser are left out: {self._without_a_browser}.")
        if self._without_tests:
            warnings.append(f"{name_some(self._without_tests)}: no test was found, as when a function declares them.")
        warnings += self._requirements.unlinked({test.requirement_id for test in tests})
        is_a_selection = not self._root.is_relative_to(path) or is_narrowed
        return FoundTests(with_distinct_ids(tests), warnings, is_a_selection, bool(configuration.server_commands))

    def _whole_file(self, path: str, project: ProjectText, requirement_id: str) -> Test:
        """A file that does not parse is this one test, whose finding says why."""
        return Test(
            runner="playwright",
            project_id=project_id_of(self._root, self._settings),
            requirement_id=requirement_id,
            test_id="unreadable",
            requirement="",
            project=project,
            file=path,
            details={CONFIGURATION: self._configuration.relative_to(self._root).as_posix()},
        )

    def _scenarios_in(self, features: list[Path], suite: BddSuite) -> Iterator[Test]:
        code = self._code.files_of(*suite.steps)
        for file in features:
            path = file.relative_to(self._root).as_posix()
            files = {path: read_test_text(file), **code}
            project = ProjectText(files=files, folder=str(self._root), base=".", language=suite.word("language"))
            whole_file = self._whole_file(path, project, id_of_feature(file, suite, self._root))
            if suite.has_other_steps:
                whole_file = whole_file.changed(details=whole_file.details | {HAS_OTHER_STEPS: True})
            yield from scenarios_of(whole_file, suite, self._requirements, self._settings)

    def _tests_in(self, file: Path) -> Iterator[Test]:
        path = file.relative_to(self._root).as_posix()
        project = ProjectText(files=self._code.files_of(file), folder=str(self._root), base=".")
        whole_file = self._whole_file(path, project, _id_of_file(path)).changed(node=path, has_gherkin=False)
        try:
            outline = outline_of(project.files)
        except (UnloadableError, RecursionError):
            yield whole_file
            return
        if not outline.tests:
            self._without_tests.append(path)
        for position, written in enumerate(_with_distinct_titles(outline.tests)):
            if not outline.opens_a_browser(written):
                self._without_a_browser += 1
            elif is_selected(path, written.titles, written.tags, self._settings):
                yield self._test(whole_file, written, position)

    def _test(self, whole_file: Test, written: WrittenTest, position: int) -> Test:
        """A tag that names a requirement goes before the titles. Tests without one are grouped by file."""
        words = in_words(written.titles)
        requirement = self._requirements.linked_by(written.tags) or Requirement(whole_file.requirement_id, words)
        changes = {
            "requirement_id": requirement.id,
            "requirement": requirement.text,
            "test_id": id_of(written.titles),
            "line": written.line,
            "node": SEPARATOR.join([whole_file.file, *written.titles]),
            "details": whole_file.details | {POSITION: position},
        }
        return whole_file.model_copy(update=changes)


def _with_distinct_titles(tests: list[WrittenTest]) -> Iterator[WrittenTest]:
    """Two loops may write their titles alike, and jobs know a test by its titles."""
    seen = Counter[tuple[str, ...]]()
    for test in tests:
        seen[tuple(test.titles)] += 1
        number = seen[tuple(test.titles)]
        yield test if number == 1 else test._replace(own_title=f"{test.own_title} ({number})")


def _id_of_file(path: str) -> str:
    """Returns `admin-cart` for `tests/admin/cart.spec.ts`, and `cart` for `src/cart/cart.spec.ts`."""
    names = [slug(SAYS_ONLY_THAT_IT_IS_A_TEST.sub("", part)) for part in path.split("/")]
    return "-".join(dict.fromkeys(filter(None, names))) or "tests"
