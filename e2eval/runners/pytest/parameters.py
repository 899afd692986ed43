"""Works out the ids that pytest gives a test's parameters, where its code spells their values out.

In Full Mode the suite's own run has the last word.
"""

import ast
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from scoring.analysis.steps.modules import Module
from scoring.runners.pytest.code import ModuleCode, TestFunction, argument_of, names_given_by

MOST_CASES = 1000


class Case(NamedTuple):
    id: str | None
    marks: tuple[str, ...] = ()


class UnknownIdsError(Exception):
    """Only running the code would show them."""


def cases_of(test: TestFunction) -> list[Case] | None:
    """Returns one case with no id for a test without parameters, and None if the ids are not known."""
    marks = [mark for mark in test.marks if mark.name == "parametrize"]
    given = {name for mark in marks for name in names_given_by(mark)}
    fixtures = [test.fixtures[name][-1] for name in test.all_requested() if name in test.fixtures and name not in given]
    try:
        lists = [
            _cases([fixture.name], fixture.option("params"), fixture.option("ids"), fixture.module)
            for fixture in fixtures
            if fixture.option("params")
        ]
        for mark in marks:
            lists.append(
                _cases(names_given_by(mark), mark.argument(1, "argvalues"), mark.argument(3, "ids"), mark.module)
            )
    except UnknownIdsError:
        return None
    if not lists:
        return [Case(None)]
    cases = []
    for parts in product(*lists):
        cases.append(
            Case("-".join(part.id or "" for part in parts), tuple(name for part in parts for name in part.marks))
        )
        if len(cases) > MOST_CASES:
            return None
    return cases


def distinct(ids: Sequence[str]) -> list[str]:
    """Returns the ids as pytest spells them. It numbers those that are alike."""
    uses = Counter(ids)
    taken = Counter[str]()
    found = []
    for text in ids:
        suffix = ""
        if uses[text] > 1:
            suffix = f"_{taken[text]}" if text[-1:].isdigit() else str(taken[text])
            taken[text] += 1
        found.append(text.encode("unicode_escape").decode() + suffix)
    return found


def _cases(names: Sequence[str], values: ast.expr | None, ids: ast.expr | None, module: Module) -> list[Case]:
    rows = _items(values, module)
    given = [module.string(item) for item in _items(ids, module)] if ids else [None] * len(rows)
    if not names or not rows or len(given) != len(rows):
        raise UnknownIdsError
    cases = [_case(names, row, number, module, given[number]) for number, row in enumerate(rows)]
    spelled = distinct([case.id or "" for case in cases])
    return [case._replace(id=text) for case, text in zip(cases, spelled, strict=True)]


def _case(names: Sequence[str], row: ast.expr, number: int, module: Module, given_id: str | None) -> Case:
    marks: list[str] = []
    if isinstance(row, ast.Call) and module.dotted_name(row.func) == "pytest.param":
        cells = row.args
        own_id = argument_of(row, None, "id")
        given_id = (own_id and module.string(own_id)) or given_id
        own_marks = filter(None, [argument_of(row, None, "marks")])
        marks = [mark.name for mark in ModuleCode((module,)).marks_among(own_marks, module)]
    elif len(names) > 1 and given_id is None:
        cells = _items(row, module)
    else:
        cells = [row]
    if given_id is None:
        given_id = "-".join(_id_of(cell, f"{name}{number}", module) for name, cell in zip(names, cells, strict=False))
    return Case(given_id, tuple(marks))


def _items(written: ast.expr | None, module: Module) -> list[ast.expr]:
    node = written and module.constant(written)
    if not isinstance(node, ast.List | ast.Tuple) or any(isinstance(item, ast.Starred) for item in node.elts):
        raise UnknownIdsError
    return node.elts


def _id_of(written: ast.expr, otherwise: str, module: Module) -> str:
    match module.constant(written):
        case ast.Constant(str() | int() | float() | None as value):
            return str(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return str(-value)
        case ast.List() | ast.Tuple() | ast.Dict() | ast.Set():
            return otherwise
    raise UnknownIdsError
