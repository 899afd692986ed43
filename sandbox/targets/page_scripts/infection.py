"""Writes JavaScript that says whether a mutant would change nothing at this moment.

A control asks that each time it comes to the mutant. If the answer is always yes, the mutant's run would be the
control's own, and need not be made. `sandbox/browser/page/probes.js` is the other half.
"""

from tree_sitter import Node

from sandbox.source.syntax import FUNCTIONS, arguments, called_name, callee, last_name, receiver_name
from sandbox.targets.operators import NOTHING
from sandbox.targets.page_scripts.purity import is_pure
from sandbox.targets.sites import Site
from scoring.analysis.script_trees import field, text

# Unlike `a[i]`, none of these can be the target of an assignment or a call, where the same value is not enough.
VALUES = ("binary_expression", "call_expression", "template_string", "ternary_expression", "unary_expression")
# Setting one of these to what it is does nothing. `value` is not among them: that also moves the caret.
QUIET_PROPERTIES = ("className", "disabled", "hidden")


def unchanged_if(site: Site, probe: int) -> str | None:
    """Returns the condition under which the mutant changes nothing, or None where that cannot be told safely."""
    if listener := _listener(site):
        return f"__e2eval.watch({probe},{listener})"
    if site.edit.replacement == NOTHING:
        return _already_so(site.expression)
    return _same_case(site) or _same_value(site)


def shared_effect(site: Site) -> tuple[str, int] | None:
    """Returns a key that is shared by the mutants that silence one listener, by its event's name or its handler."""
    holder = site.expression.parent
    if holder and _listener(site):
        return site.script.file, site.script.offsets[holder.start_byte]
    return None


def _listener(site: Site) -> str | None:
    """Returns the listener's target, event and handler. Silencing it matters only if the event comes."""
    holder = site.expression.parent
    if site.operator not in ("event_name", "event_handler") or holder is None:
        return None
    if holder.type == "assignment_expression":
        owner = field(holder, "left")
        handler = site.expression
        event = f'"{last_name(owner)[2:]}"' if last_name(owner) != "onerror" else None
    elif called_name(holder.parent) == "addEventListener" and len(arguments(holder.parent)) > 1:
        given = arguments(holder.parent)
        owner = callee(holder.parent)
        handler = given[1]
        event = text(given[0]) if is_pure(given[0]) else None
    else:
        return None
    target = field(owner, "object")
    is_written_here = handler.type in FUNCTIONS
    if event and (target is None or is_pure(target)) and (is_written_here or is_pure(handler)):
        target_code = text(target) or "globalThis"
        handler_code = "Object" if is_written_here else text(handler)
        return f"({target_code}),({event}),({handler_code})"
    return None


def _already_so(statement: Node) -> str | None:
    target = field(statement, "left")
    value = field(statement, "right")
    given = arguments(statement)
    if statement.type == "assignment_expression" and target and is_pure(target) and is_pure(value):
        owner = field(target, "object")
        name = last_name(target)
        is_same = f"{text(target)}!==undefined&&Object.is({text(target)},({text(value)}))"
        if target.type == "identifier" or name in QUIET_PROPERTIES:
            return is_same
        if last_name(owner) == "style":  # a shorthand reads empty while only some of its parts are set
            return f"{is_same}&&({text(target)}!==''||!{text(owner)}.length)"
        if name in ("innerHTML", "innerText", "textContent"):
            return f"({text(owner)}).innerHTML===''&&({text(value)})===''"
    classes = field(callee(statement), "object")
    if len(given) == 1 and given[0].type == "string" and receiver_name(statement) == "classList" and is_pure(classes):
        has_it = f"({text(classes)}).contains({text(given[0])})"
        is_valid = len(text(given[0])) > 2 and " " not in text(given[0])
        if is_valid:
            return {"add": has_it, "remove": f"!{has_it}"}.get(called_name(statement))
    return None


def _same_case(site: Site) -> str | None:
    label = site.expression
    case = site.expression.parent
    if not (case and case.type == "switch_case" and case.parent):
        return None
    subject = field(case.parent.parent, "value")
    if is_pure(subject) and is_pure(label):
        return f"({text(subject)}===({text(label)}))===({text(subject)}===({_mutated(site, label)}))"
    return None


def _same_value(site: Site) -> str | None:
    """Compares the widest harmless expression around the edit, since the difference often ends within it."""
    node = site.expression
    widest = None
    while is_pure(node) and node.parent:
        if node.type in VALUES or _is_tested(node):
            widest = node
        node = node.parent
    if widest is None:
        return None
    original = f"({text(widest)})"
    mutated = f"({_mutated(site, widest)})"
    if _is_tested(widest):
        return f"!{original}===!{mutated}"
    return f"Object.is({original},{mutated})"


def _is_tested(node: Node) -> bool:
    """Says whether the node is a condition, of which only the truth matters."""
    return field(node.parent, "condition") == node


def _mutated(site: Site, around: Node) -> str:
    return site.edited(*around.byte_range).decode(errors="replace")
