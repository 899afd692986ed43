"""Finds the places in a Python file where a mutant can say something about a test."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sandbox.source.scripts import Script
from sandbox.source.syntax import walk
from sandbox.targets.operators import Operator
from sandbox.targets.python_sources.operators import LITERALS, OPERATORS, permission_removal
from sandbox.targets.python_sources.syntax import (
    ancestors,
    enclosing_function,
    is_a_docstring,
    last_name,
    never_runs_in_a_server,
    scope_name,
)
from sandbox.targets.servers import SET_UP, SETTING
from sandbox.targets.sites import Site, find_sites
from scoring.analysis.script_trees import field, text

NO_BEHAVIOUR = ("type", "parameters", "lambda_parameters", "case_pattern", "interpolation", "assert_statement")
LOGGING = re.compile(r"print|warnings\.warn|(.*\.)?_?(log|logger|logging)\.\w+", re.I)
APPLICATIONS = {"Flask", "FastAPI", "Starlette", "Quart", "Sanic"}
HARMFUL = re.compile(
    r"os\.(remove|removedirs|unlink|rmdir|system|popen|kill\w*|exec\w+|spawn\w+|fork)|(.*\.)?(unlink|rmdir|rmtree)"
    r"|subprocess\.\w+|(.*\.)?(Popen|check_call|check_output|create_subprocess_\w+)|shutil\.move|remove|system"
)


def python_sites(script: Script) -> Iterator[Site]:
    return find_sites([script], _operators_at, skip=_is_left_alone, scope_of=scope_name)


def may_do_harm(site: Site) -> bool:
    """Says whether the mutant could change which files are deleted, or which programs are started."""
    outermost = site.expression
    while function := enclosing_function(outermost):
        outermost = function
    names = (node for node in walk(outermost) if node.type in ("attribute", "call"))
    return any(HARMFUL.fullmatch(text(field(node, "function") or node)) for node in names)


def constant_of(node: Node) -> str | None:
    """Returns the name to which a module or a class gives the plain value that the node is part of."""
    if enclosing_function(node):
        return None
    for parent in ancestors(node):
        if parent.type == "call":
            return None
        if parent.type == "assignment":
            return text(field(parent, "left"))
    return None


def _is_left_alone(node: Node) -> bool:
    if node.type == "call":
        return bool(LOGGING.fullmatch(text(field(node, "function"))))
    if node.type in ("class_definition", "function_definition"):
        return text(field(node, "name")) in ("Meta", "Config", "__repr__")
    return node.type in NO_BEHAVIOUR or is_a_docstring(node) or never_runs_in_a_server(node)


def _operators_at(node: Node, _script: Script) -> Sequence[Operator]:
    function = enclosing_function(node)
    is_in_a_decorator = any(parent.type == "decorator" for parent in ancestors(node))
    if function and not is_in_a_decorator and not _sets_up(function):
        return OPERATORS
    name = constant_of(node)
    if name and name.isidentifier() and not SETTING.search(name) and not name.endswith("_name"):
        return LITERALS
    return [permission_removal.OPERATOR]


def _sets_up(function: Node) -> bool:
    statements = getattr(field(function, "body"), "named_children", ())
    values = (field(part, "right") for statement in statements for part in statement.named_children)
    makes_an_application = not APPLICATIONS.isdisjoint(map(last_name, values))
    return makes_an_application or bool(SET_UP.fullmatch(text(field(function, "name"))))
