"""Stores an inventory's tests with all that they share written once: texts, projects and earlier scenarios."""

from collections.abc import Callable, Sequence
from typing import Any

Stored = dict[str, Any]


def packed(tests: Sequence[Stored]) -> Stored:
    """A test names its project by position, a project its files, and a file its text."""
    projects = {id(test["project"]): test["project"] for test in tests}
    texts: dict[str, int] = {}
    files: dict[tuple[str, int], int] = {}
    stored_projects: dict[tuple[tuple[str, object], ...], int] = {}
    numbers = {}
    for identity, project in projects.items():
        own = [(path, texts.setdefault(text, len(texts))) for path, text in project.files.items()]
        fields = {name: getattr(project, name) for name in type(project).model_fields}
        fields["files"] = tuple(files.setdefault(file, len(files)) for file in own)
        numbers[identity] = stored_projects.setdefault(tuple(fields.items()), len(stored_projects))
    stored_tests = []
    previous: tuple[int, ...] = ()
    for test in tests:
        stored = test | {"project": numbers[id(test["project"])]}
        earlier = test["earlier_lines"]
        if previous and earlier[: len(previous)] == previous:
            del stored["earlier_lines"]
            stored["further_lines"] = earlier[len(previous) :]
        stored_tests.append(stored)
        previous = earlier
    return {
        "tests": stored_tests,
        "projects": [dict(fields) for fields in stored_projects],
        "files": list(files),
        "texts": list(texts),
    }


def unpacked(stored: Stored, make_project: Callable[[Stored], object]) -> list[Stored]:
    """Tests of one project get one object, which is then hashed once."""
    texts = stored["texts"]
    if "projects" not in stored:
        return [_with_own_project(test, texts) for test in stored["tests"]]
    files = [(path, texts[number]) for path, number in stored["files"]]
    projects = [
        make_project(project | {"files": dict(files[number] for number in project["files"])})
        for project in stored["projects"]
    ]
    tests = []
    earlier: tuple[int, ...] = ()
    for test in stored["tests"]:
        if "further_lines" in test:
            earlier += tuple(test["further_lines"])
        else:
            earlier = tuple(test["earlier_lines"])
        tests.append(test | {"project": projects[test["project"]], "earlier_lines": earlier})
    return tests


def _with_own_project(test: Stored, texts: list[str]) -> Stored:
    """In older logs each test has its project in full, less the texts."""
    project = test["project"]
    files = {path: texts[number] for path, number in project["files"].items()}
    return test | {"project": project | {"files": files}}
