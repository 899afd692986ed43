"""Gives a test function its requirement."""

import ast

from e2eval.inputs.requirements import Requirement, Requirements
from scoring.model.naming import LONGEST_ID, slug
from scoring.runners.pytest.code import TestFunction
from scoring.runners.pytest.nodes import Node, in_words

REQUIREMENT_MARKS = ("req", "requirement", "requirements")


def requirement_of(test: TestFunction, node: Node, requirements: Requirements) -> Requirement:
    """A mark goes before the docstring, and that before the name. Tests without a mark are grouped by file."""
    assert test.function
    linked = requirements.linked_by(text for mark in test.marks for text in (*mark.texts, mark.name))
    if linked:
        return linked
    own = ast.get_docstring(test.function) or node.whole.title
    for mark in test.marks:
        if mark.name in REQUIREMENT_MARKS and mark.texts:
            said = mark.texts[0]
            is_a_sentence = " " in said
            return Requirement(slug(said)[:LONGEST_ID] or id_of_file(node.file), said if is_a_sentence else own)
    return Requirement(id_of_file(node.file), own)


def id_of_file(file: str) -> str:
    """Returns `admin-cart` for `tests/admin/test_cart.py`."""
    parts = (in_words(part) for part in file.removesuffix(".py").split("/"))
    return slug(" ".join(parts)) or "tests"
