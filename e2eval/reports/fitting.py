"""Fits sentences and tables to the terminal's width, and breaks no name or path."""

import textwrap
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table

from e2eval.reports import wording

NEVER_WRAPPED = ("Test", "Project", "Verdict", "Risk")
# A longer run of letters is a URL, or a script without spaces, and may be broken.
LONGEST_WORD = 20
LONGEST_CELL = 70
HANGING_INDENT = 3


def print_wrapped(text: str) -> None:
    """A line that is too long goes on below, a little further in."""
    width = Console().width
    for line in text.splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + HANGING_INDENT)
        parts = textwrap.wrap(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        print("\n".join(parts))


def print_table(table: Table) -> None:
    Console(markup=False, emoji=False, highlight=False).print(table, crop=False)


def fits(table: Table) -> bool:
    return (table.width or 0) <= Console().width


def table_of(headers: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Table:
    """Makes a table without the empty columns. Rather than break words, it grows wider than the terminal."""
    columns = {
        name: [wording.printable(cell, LONGEST_CELL) for cell in cells]
        for name, *cells in zip(headers, *rows, strict=True)
        if any(cells)
    }
    widths = _fitted(columns, Console().width)
    table = Table(
        *(Column(name, overflow="fold", width=width) for name, width in widths.items()),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        width=_width_of(widths),
    )
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return table


def _fitted(columns: dict[str, list[str]], room: int) -> dict[str, int]:
    """Returns the columns' widths. Rich itself would narrow a column below its longest word."""
    widths = {name: max(map(cell_len, [name, *cells])) for name, cells in columns.items()}
    least = {
        name: min(LONGEST_WORD, max(map(cell_len, " ".join([name, *cells]).split())))
        for name, cells in columns.items()
        if name not in NEVER_WRAPPED
    }
    while _width_of(widths) > room:
        loose = [name for name in least if widths[name] > least[name]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _width_of(widths: dict[str, int]) -> int:
    """Returns the table's width, with three spaces between columns, and one at each edge."""
    return sum(widths.values()) + 3 * len(widths) - 1
