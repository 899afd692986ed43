"""The Selenium locators in step code, and the test ids that Gherkin names."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from scoring.static.usage import Use

# `data-testid "x"`, `data-testid='x'` and `data-test-id of "x"` alike.
NAMED_TEST_ID = re.compile(r"""data-test-?id(?:\s+(?:of|is))?\s*[=:]?\s*["'`]([\w.:-]+)["'`]""", re.IGNORECASE)


def find_locators(uses: Sequence[Use]) -> Iterator[str]:
    """Each as `strategy=value`. A computed value is given as its source text."""
    for use in uses:
        node, module = use.node, use.place.module
        if isinstance(node, (ast.Call, ast.Tuple)):
            for strategy, value in pairwise(node.args if isinstance(node, ast.Call) else node.elts):
                owner, _, name = module.dotted_name(strategy).rpartition(".")
                if owner.rpartition(".")[2] == "By":
                    yield f"{name.lower()}={module.string(value) or ast.unparse(value)}"


def named_test_ids(text: str) -> list[str]:
    return NAMED_TEST_ID.findall(text)
