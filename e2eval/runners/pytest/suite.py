"""Makes a test of each of pytest's items that opens a browser."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.names import well_named
from e2eval.inputs.requirements import Requirement, Requirements, requirements_in
from e2eval.runners.base import FoundTests
from e2eval.runners.gherkin import described, tags_of
from e2eval.runners.own_server import starts_a_server
from e2eval.runners.pytest.code import read_code
from e2eval.runners.pytest.collecting import opens_a_browser, tests_in
from e2eval.runners.pytest.configuration import Configuration
from e2eval.runners.pytest.layout import Layout
from e2eval.runners.pytest.parameters import Case, cases_of
from e2eval.runners.pytest.scenarios import bound_scenarios, scenario_call_of
from e2eval.runners.pytest.selection import is_selected
from e2eval.settings import Settings
from scoring.analysis.steps.modules import UnloadableError
from scoring.model.inventory import ProjectText, Test, with_distinct_ids
from scoring.model.naming import slug
from scoring.runners.pytest.code import ModuleCode, TestFunction, code_of
from scoring.runners.pytest.nodes import Node, ids_of, in_words
from scoring.runners.pytest.order import AMONG
from scoring.runners.pytest.scenarios import definitions_in

SPEAKS_OF_A_BROWSER = re.compile(r"playwright|selenium|splinter|\b(page|driver|browser)\b")
REQUIREMENT_MARKS = ("req", "requirement", "requirements")
SERVER_FIXTURES = ("live_server", "live_server_url")
# A hook with one of these may change what `-k` and `-m` select.
ADDS_MARKS = re.compile(r"add_marker\((?!\s*(pytest\.mark\.)?(skip|xfail))|extra_keyword_matches")


def read_suite(layout: Layout, settings: Settings) -> FoundTests | None:
    """Returns None if no test opens a browser."""
    suite = SuiteReader(layout, settings)
    modules, warnings = well_named(list(layout.modules))
    tests = [test for module in modules for test in suite.tests_of(module, layout.modules[module])]
    if not tests and not suite.deselected:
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
        warnings + suite.requirements.unlinked({test.requirement_id for test in tests}),
        is_a_selection=layout.is_a_part or bool(suite.deselected),
        starts_its_server=suite.starts_its_server,
    )


class SuiteReader:
    def __init__(self, layout: Layout, settings: Settings) -> None:
        self._root = layout.root
        self._project_id = settings.project_name or slug(layout.root.name) or "project"
        self.requirements: Requirements = requirements_in([layout.root], settings.requirements_file)
        self.without_a_browser = 0
        """It counts the functions, whatever their parameters."""
        self.deselected = 0
        self.starts_its_server = False

    def tests_of(self, module: Path, configuration: Configuration) -> list[Test]:
        file = module.relative_to(self._root).as_posix()
        project = ProjectText(files=read_code(module, self._root, configuration), folder=str(self._root), base=".")
        try:
            code = code_of(project.files)
        except (UnloadableError, RecursionError):
            return self._unreadable(file, project)
        functions = list(tests_in(code, configuration))
        found = list(self._scenarios(module, code, project, functions, configuration))
        for function in functions:
            if scenario_call_of(function):
                continue
            if opens_a_browser(function):
                found += self._cases(function, file, project)
                self.starts_its_server |= _asks_for_a_server(function)
            else:
                self.without_a_browser += 1
        if found:
            self.starts_its_server |= starts_a_server(project.files)
        leaves_it_to_pytest = any(map(ADDS_MARKS.search, project.files.values()))
        tests = []
        for test, marks in found:
            if (
                marks is None
                or leaves_it_to_pytest
                or is_selected(Node.parse(test.node), marks, self._root, configuration)
            ):
                tests.append(test)
            else:
                self.deselected += 1
        return tests

    def _unreadable(self, file: str, project: ProjectText) -> list[Test]:
        """A file that does not parse is one test, whose finding says why."""
        if not SPEAKS_OF_A_BROWSER.search(project.files[file]):
            return []
        return [self._test(Requirement(_name_of(file), ""), "unreadable", project, file, None, Node(file, ()))]

    def _cases(self, test: TestFunction, file: str, project: ProjectText) -> Iterator[tuple[Test, list[str] | None]]:
        """Yields each test with the names of its marks, or with None if its parameters may have more."""
        assert test.function
        known = cases_of(test)
        cases = known or [Case(None)]
        nodes = [Node(file, (*test.classes, test.function.name), case.id) for case in cases]
        marks = [mark.name for mark in test.marks]
        for case, node, test_id in zip(cases, nodes, ids_of(nodes), strict=True):
            made = self._test(
                self._requirement(test, node), test_id, project, test.module.path, test.function.lineno, node
            )
            made = made.model_copy(update={"details": {AMONG: len(cases)}})
            yield made, [*marks, *case.marks] if known else None

    def _requirement(self, test: TestFunction, node: Node) -> Requirement:
        """A mark goes before the docstring, and that before the name. Tests without a mark are grouped by file."""
        assert test.function
        linked = self.requirements.linked_by(text for mark in test.marks for text in (*mark.texts, mark.name))
        if linked:
            return linked
        own = ast.get_docstring(test.function) or node.whole.title
        for mark in test.marks:
            if mark.name in REQUIREMENT_MARKS and mark.texts:
                is_an_id = " " not in mark.texts[0]
                return Requirement(slug(mark.texts[0])[:100] or _name_of(node.file), own if is_an_id else mark.texts[0])
        return Requirement(_name_of(node.file), own)

    def _scenarios(
        self,
        module: Path,
        code: ModuleCode,
        project: ProjectText,
        functions: list[TestFunction],
        configuration: Configuration,
    ) -> Iterator[tuple[Test, list[str] | None]]:
        bound = list(bound_scenarios(module, code.module, functions, configuration))
        if not bound:
            return
        steps = [(definition.module, definition.function) for definition in definitions_in(code).known]
        of_the_module = TestFunction(code, (), code.module, None)
        if not opens_a_browser(of_the_module, steps):
            self.without_a_browser += len({row.function for row in bound})
            return
        self.starts_its_server |= any(name in text for name in SERVER_FIXTURES for text in project.files.values())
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
            details = {AMONG: sum(other.function == row.function for other in bound)}
            marks = [mark.name for mark in (code.test_named(node.names) or of_the_module).marks]
            yield test.model_copy(update={"has_gherkin": True, "details": details}), [*marks, *tags]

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


def _name_of(file: str) -> str:
    """Returns `admin-cart` for `tests/admin/test_cart.py`."""
    parts = (in_words(part) for part in file.removesuffix(".py").split("/"))
    return slug(" ".join(parts)) or "tests"


def _asks_for_a_server(test: TestFunction) -> bool:
    bases = [
        module.dotted_name(base)
        for name in test.classes
        for module, node in test.code.lineage(name)
        for base in node.bases
    ]
    return any("LiveServer" in base for base in bases) or any(name in SERVER_FIXTURES for name in test.all_requested())
