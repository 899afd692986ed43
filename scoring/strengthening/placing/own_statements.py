"""Adds an assertion to a test without Gherkin, below the statement after which the page has shown it."""

import ast
import re

from scoring.model.values import Place
from scoring.strengthening.changes import Change
from scoring.strengthening.group import Group, keys_of
from scoring.strengthening.inspected import InspectedTest, own_function
from scoring.strengthening.placing.borrowing import lines_for
from scoring.strengthening.reading.source import has_its_lines, inserted, line_after, statements_in, written
from scoring.strengthening.wanted import Wanted
from scoring.strengthening.writers import writer_for

LOOPS = (ast.For, ast.AsyncFor, ast.While)


def as_a_statement(group: Group, test: InspectedTest, wanted: Wanted) -> Change | None:
    module, function = own_function(test.analysis)
    above = statement_of(test, wanted.moment)
    uses = group.uses(test, wanted.moment)
    if above is None or uses is None or not wanted.is_alike_in(test, uses):
        return None
    writer = writer_for(test, test.scope(module, function, line_after(above)))
    lines = lines_for(group, test, wanted, writer) if writer else None
    if writer is None or lines is None:
        return None
    splices = (*writer.imports, inserted(lines, line_after(above), above, module))
    return wanted.change(test, Place(file=module.path, line=above.lineno), splices, keys_of(each for each, _ in uses))


def statement_of(test: InspectedTest, moment: int) -> ast.stmt | None:
    """Returns the statement that ends at that moment. What may run again, or may fail unnoticed, counts as a whole."""
    module, function = own_function(test.analysis)
    line = test.steps[moment].line
    nested = [found for found in statements_in(function) if found[-1].lineno == line != function.lineno]
    if not nested:
        return None
    *outer, statement = nested[-1]
    for block in outer:
        catches = isinstance(block, ast.Try) and bool(block.handlers)
        if isinstance(block, (*LOOPS, ast.If)) or catches or re.search(r"\.toPass\([^)]*\);?$", written(block, module)):
            statement = block
            break
    goes_on = any(at > moment and step.line < line_after(statement) for at, step in test.steps.items())
    if goes_on or isinstance(statement, ast.Return) or not has_its_lines(statement, module):
        return None
    return statement
