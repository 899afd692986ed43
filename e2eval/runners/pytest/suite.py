"""Makes a test of each of pytest's items that opens a browser."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from e2eval.errors import InputError
from e2eval.files.names import well_named
from e2eval.inputs.requirements import Requirement, Requirements, requirements_in
from e2eval.runners.base import FoundTests, NotItsTestsError, project_id_of
from e2eval.runners.gherkin import described, tags_of
from e2eval.runners.own_server import starts_a_server
from e2eval.runners.pytest.code import read_code
from e2eval.runners.pytest.collecting import tests_in
from e2eval.runners.pytest.configuration import Configuration, arguments_in
from e2eval.runners.pytest.layout import Layout
from e2eval.runners.pytest.needs import Steps, asks_for_a_server, gets_a_plugins_browser, opens_a_browser
from e2eval.runners.pytest.parameters import Case, cases_of
from e2eval.runners.pytest.requirements import id_of_file, requirement_of
from e2eval.runners.pytest.scenarios import NoFeatureError, bound_scenarios, scenario_call_of
from e2eval.runners.pytest.selection import is_among, is_selected, paths_among
from e2eval.settings import Settings
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.inventory import ProjectText, Test, with_distinct_ids
from scoring.model.naming import slug
from scoring.model.scope import Mode
from scoring.runners.pytest.code import ModuleCode, TestFunction, code_of
from scoring.runners.pytest.nodes import Node, test_ids_of
from scoring.runners.pytest.order import TESTS_OF_ITS_FUNCTION
from scoring.runners.pytest.scenarios import definitions_in

SPEAKS_OF_A_BROWSER = re.compile(r"playwright|selenium|splinter|\b(page|driver|browser)\b")
# A hook with one of these may change what `-k` and `-m` select.
ADDS_MARKS = re.compile(r"add_marker\((?!\s*(pytest\.mark\.)?(skip|xfail))|extra_keyword_matches")


class Candidate(NamedTuple):
    test: Test
    marks: list[str]
    may_have_more_marks: bool = False


def read_suite(layout: Layout, settings: Settings) -> FoundTests | None:
    """Returns None if no test opens a browser."""
    suite = SuiteReader(layout, settings)
    modules, warnings = well_named(list(layout.modules))
    tests = [test for module in modules for test in suite.tests_of(module, layout.modules[module])]
    if not tests and not suite.deselected:
        if suite.warnings:
            raise NotItsTestsError(suite.warnings[0])
        return None
    if not tests:
        raise InputError(
            f"{layout.root}: pytest's -k, -m or --deselect select none of its {suite.deselected} browser tests. "
            "Correct --pytest-args or --tags, or override `addopts` there, as in --pytest-args=\"-m ''\"."
        )
    if suite.without_a_browser:
        warnings.append(f"Tests that open no browser are left out: {suite.without_a_browser}.")
    return FoundTests(
        with_distinct_ids(tests),
        warnings + suite.warnings + suite.requirements.unlinked({test.requirement_id for test in tests}),
        is_a_selection=layout.is_a_part or bool(suite.deselected),
        starts_its_server=suite.starts_its_server,
    )


class SuiteReader:
    def __init__(self, layout: Layout, settings: Settings) -> None:
        self._root = layout.root
        self._project_id = project_id_of(layout.root, settings)
        self.requirements: Requirements = requirements_in([layout.root], settings.requirements_file)
        self.without_a_browser = 0
        """It counts the functions, whatever their parameters."""
        self.deselected = 0
        self.starts_its_server = False
        self.warnings: list[str] = []
        self._paths = paths_among(arguments_in(settings), layout.modules, layout.root)
        self._may_be_run = settings.mode is not Mode.BASIC

    def tests_of(self, module: Path, configuration: Configuration) -> list[Test]:
        file = module.relative_to(self._root).as_posix()
        project = ProjectText(files=read_code(module, self._root, configuration), folder=str(self._root), base=".")
        try:
            code = code_of(project.files)
        except (UnloadableError, RecursionError) as error:
            return self._unreadable(file, project, error)
        functions = list(tests_in(code, configuration))
        found = list(self._scenarios(module, code, project, functions, configuration))
        for function in functions:
            if scenario_call_of(function):
                continue
            if opens_a_browser(function):
                found += self._cases(function, file, project)
                self.starts_its_server |= asks_for_a_server(function)
            else:
                self.without_a_browser += 1
        if found and not self.starts_its_server:
            self.starts_its_server = starts_a_server(project.files)
        if any(map(ADDS_MARKS.search, project.files.values())):
            found = [candidate._replace(may_have_more_marks=True) for candidate in found]
        tests = [candidate.test for candidate in found if self._is_selected(candidate, configuration)]
        self.deselected += len(found) - len(tests)
        return tests

    def _is_selected(self, candidate: Candidate, configuration: Configuration) -> bool:
        """Where reading cannot tell, the suite's own run will, if there is one."""
        node = Node.parse(candidate.test.node)
        if self._paths and not is_among(node, self._paths):
            return False
        if candidate.may_have_more_marks and self._may_be_run:
            return True
        return is_selected(node, candidate.marks, self._root, configuration)

    def _unreadable(self, file: str, project: ProjectText, error: Exception) -> list[Test]:
        """A module of browser tests that does not parse is one test, whose finding says why."""
        if SPEAKS_OF_A_BROWSER.search(project.files[file]):
            return [self._test(Requirement(id_of_file(file), ""), "unreadable", project, file, None, Node(file, ()))]
        place = error.evidence.file_path if isinstance(error, UnloadableError) else file
        self.warnings.append(f"{file}: left out, since {place} does not parse ({error}). Correct that.")
        return []

    def _cases(self, test: TestFunction, file: str, project: ProjectText) -> Iterator[Candidate]:
        assert test.function
        known = cases_of(test)
        cases = known or [Case(None)]
        nodes = [Node(file, (*test.classes, test.function.name), case.id) for case in cases]
        marks = _marks_of(test)
        for case, node, test_id in zip(cases, nodes, test_ids_of(nodes), strict=True):
            made = self._test(
                requirement_of(test, node, self.requirements),
                test_id,
                project,
                test.module.path,
                test.function.lineno,
                node,
            )
            made = made.model_copy(update={"details": {TESTS_OF_ITS_FUNCTION: len(cases)}})
            yield Candidate(made, [*marks, *case.marks], may_have_more_marks=known is None)

    def _scenarios(
        self,
        module: Path,
        code: ModuleCode,
        project: ProjectText,
        functions: list[TestFunction],
        configuration: Configuration,
    ) -> Iterator[Candidate]:
        try:
            bound = list(bound_scenarios(module, code, functions, configuration))
        except NoFeatureError as error:
            self.warnings.append(f"{code.module.path}: its scenarios are left out, since {error}.")
            return
        if not bound:
            return
        steps = [(definition.module, definition.function) for definition in definitions_in(code).known]
        rows_of = Counter(row.function for row in bound)
        of_the_module = TestFunction(code, (), code.module, None)
        if not opens_a_browser(of_the_module, steps):
            self.without_a_browser += len(rows_of)
            return
        self.starts_its_server |= asks_for_a_server(of_the_module, steps)
        projects: dict[str, ProjectText] = {}
        for row in bound:
            if not row.feature.is_relative_to(self._root):
                raise InputError(
                    f"{row.feature} lies outside the project {self._root}. Run e2eval on a folder above both."
                )
            file = row.feature.relative_to(self._root).as_posix()
            if file not in projects:
                projects[file] = project.changed(files={file: row.text, **project.files})
            tags = tags_of(row.scenario)
            name = slug(row.feature.stem)
            requirement = self.requirements.linked_by(tags) or described(row.scenario, name)
            node = Node(code.module.path, (row.function,), row.parameters)
            test = self._test(requirement, row.test_id, projects[file], file, row.scenario and row.scenario.line, node)
            details = {TESTS_OF_ITS_FUNCTION: rows_of[row.function]}
            marks = _marks_of(code.test_named(node.names) or of_the_module, steps)
            yield Candidate(test.model_copy(update={"has_gherkin": True, "details": details}), [*marks, *tags])

    def _test(
        self, requirement: Requirement, test_id: str, project: ProjectText, file: str, line: int | None, node: Node
    ) -> Test:
        return Test(
            runner="pytest",
            project_id=self._project_id,
            requirement_id=requirement.id,
            test_id=test_id,
            requirement=requirement.text,
            project=project,
            file=file,
            line=line,
            node=str(node),
            has_gherkin=False,
        )


def _marks_of(test: TestFunction, steps: Steps = ()) -> list[str]:
    """pytest-playwright adds its browser to a test's name, where `-k` finds it."""
    marks = [mark.name for mark in test.marks]
    if gets_a_plugins_browser(test, steps):
        marks.append("[chromium]")
    return marks
