"""For a mutant, JavaScript that says whether it would change nothing at this moment.

A control asks that each time it comes to the mutant. If the answer is always yes, the mutant's run would be the
control's own, and need not be made. `page/probes.js` in the runner is the other half.
"""

from tree_sitter import Node

from sandbox.source.syntax import FUNCTIONS, arguments, called_name, callee, field, last_name, receiver_name, text
from sandbox.targets.page_scripts.operators.base import NOTHING
from sandbox.targets.page_scripts.purity import is_pure
from sandbox.targets.page_scripts.sites import Site

# Unlike `a[i]`, none of these can be the target of an assignment or a call, where the same value is not enough.
VALUES = ("binary_expression", "call_expression", "template_string", "ternary_expression", "unary_expression")
# Setting one of these to what it is does nothing. `value` is not among them: that also moves the caret.
QUIET_PROPERTIES = ("className", "disabled", "hidden")


def unchanged_if(site: Site, probe: int) -> str | None:
    """None where that cannot be told safely."""
    if listener := _listener(site):
        return f"__e2eval.watch({probe},{listener})"
    if site.edit.replacement == NOTHING:
        return _already_so(site.expression)
    return _same_case(site) or _same_value(site)


def shared_effect(site: Site) -> tuple[str, int] | None:
    """The same for the mutants that each silence one listener, by its event's name or by its handler."""
    holder = site.expression.parent
    return (site.script.file, site.script.offsets[holder.start_byte]) if holder and _listener(site) else None


def _listener(site: Site) -> str | None:
    """Its target, event and handler. Silencing it matters only if the event comes."""
    holder = site.expression.parent
    if site.operator not in ("event_name", "event_handler") or holder is None:
        return None
    if holder.type == "assignment_expression":
        owner, handler = field(holder, "left"), site.expression
        event = f'"{last_name(owner)[2:]}"' if last_name(owner) != "onerror" else None
    elif called_name(holder.parent) == "addEventListener" and len(given := arguments(holder.parent)) > 1:
        owner, handler = callee(holder.parent), given[1]
        event = text(given[0]) if is_pure(given[0]) else None
    else:
        return None
    target, is_written_here = field(owner, "object"), handler.type in FUNCTIONS
    if event and (target is None or is_pure(target)) and (is_written_here or is_pure(handler)):
        return f"({text(target) or 'globalThis'}),({event}),({'Object' if is_written_here else text(handler)})"
    return None


def _already_so(statement: Node) -> str | None:
    target, value, given = field(statement, "left"), field(statement, "right"), arguments(statement)
    if statement.type == "assignment_expression" and target and is_pure(target) and is_pure(value):
        owner, name = field(target, "object"), last_name(target)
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
        return {"add": has_it, "remove": f"!{has_it}"}.get(called_name(statement)) if is_valid else None
    return None


def _same_case(site: Site) -> str | None:
    label, case = site.expression, site.expression.parent
    subject = field(case.parent.parent, "value") if case and case.type == "switch_case" and case.parent else None
    if is_pure(subject) and is_pure(label):
        return f"({text(subject)}===({text(label)}))===({text(subject)}===({_mutated(site, label)}))"
    return None


def _same_value(site: Site) -> str | None:
    """Of the widest harmless expression around the edit, since the difference often ends within it."""
    node, widest = site.expression, None
    while is_pure(node) and node.parent:
        widest = node if node.type in VALUES or _is_tested(node) else widest
        node = node.parent
    if widest is None:
        return None
    original, mutated = f"({text(widest)})", f"({_mutated(site, widest)})"
    return f"!{original}===!{mutated}" if _is_tested(widest) else f"Object.is({original},{mutated})"


def _is_tested(node: Node) -> bool:
    """Only its truth matters."""
    return field(node.parent, "condition") == node


def _mutated(site: Site, around: Node) -> str:
    return site.edited(*around.byte_range).decode(errors="replace")
