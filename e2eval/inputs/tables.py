"""Reads CSV and JSONL, which hold one test to a row."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, starmap
from pathlib import Path

from e2eval.errors import InputError
from e2eval.files.text import read_text
from e2eval.inputs.records import Record

ID_COLUMNS = ("id", "req_id", "test_id")
TEXT_COLUMNS = ("fine_grained_reqs", "excutable_test_test_case", "excutable_test_step_code")
REQUIRED = ID_COLUMNS + TEXT_COLUMNS
SUMMARY = "requirement_summary"
DELIMITERS = ",;\t|"
# A title, a `sep=` line or a note may stand above the header.
MOST_LINES_ABOVE_HEADER = 20


def read_csv(file: Path) -> Iterator[Record]:
    return starmap(_record, rows_of(file, REQUIRED))


def rows_of(
    file: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields each row with its place. An alias stands for a required column that the header lacks."""
    lines = io.StringIO(read_text(file), newline="").readlines()
    csv.field_size_limit(2**31 - 1)
    start, delimiter, header = _find_header(file, lines, required, aliases or {})
    rows = csv.reader(lines[start + 1 :], delimiter=delimiter, strict=True, skipinitialspace=True)
    number = start + 2
    line = start + 2
    try:
        for cells in rows:
            place = f"{file}, row {number}"
            if line != number:
                place += f" (line {line})"
            number += 1
            line = start + 2 + rows.line_num
            if not "".join(cells).strip() or list(map(_column, cells)) == header:
                continue
            if "".join(cells[len(header) :]).strip():
                raise InputError(f"{place}: more cells than the header has. Put quotes around text with {delimiter!r}.")
            yield place, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(
            f"{file}, row {number} (line {line}): {error}. Close each quoted cell, and double the quotes inside it."
        ) from error


def read_jsonl(file: Path) -> Iterator[Record]:
    for number, line in enumerate(io.StringIO(read_text(file), newline=None), 1):
        if not line.strip():
            continue
        place = f"{file}, line {number}"
        try:
            row = json.loads(line.rstrip())
        except (ValueError, RecursionError) as error:
            problem = str(error).replace(" line 1 ", " ")
            raise InputError(
                f"{place}: not valid JSON ({problem}). Write each test as one object on one line."
            ) from error
        if not isinstance(row, dict):
            raise InputError(f"{place}: not a JSON object. Write each test as one object on one line.")
        yield _record(place, {_column(name): value for name, value in row.items()})


def _find_header(
    file: Path, lines: list[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    def columns(line: str, delimiter: str) -> list[str]:
        names = list(map(_column, next(csv.reader([line], delimiter=delimiter))))
        return [aliases[name] if aliases.get(name, name) not in names else name for name in names]

    candidates = [
        (start, delimiter, columns(line, delimiter))
        for start, line in enumerate(islice(lines or [""], MOST_LINES_ABOVE_HEADER))
        for delimiter in DELIMITERS
    ]
    start, delimiter, header = max(candidates, key=lambda candidate: len(set(required) & set(candidate[2])))
    if missing := [name for name in required if name not in header]:
        raise InputError(f"{file}, row {start + 1}: the header lacks {', '.join(missing)}. Add it, spelled so.")
    if twice := [name for name in required if header.count(name) > 1]:
        raise InputError(f"{file}, row {start + 1}: the header has {twice[0]} twice. Remove or rename one.")
    return start, delimiter, header


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def _record(place: str, row: Mapping[str, object]) -> Record:
    if missing := [name for name in REQUIRED if name not in row]:
        raise InputError(f"{place}: no value for {', '.join(missing)}. Every test needs one.")
    project_id, requirement_id, test_id = (identifier(place, name, row[name]) for name in ID_COLUMNS)
    requirement, gherkin, step_code = (_text(place, name, row[name]) for name in TEXT_COLUMNS)
    summary = str(row.get(SUMMARY) or "")
    return Record(place, project_id, requirement_id, test_id, summary, requirement, gherkin, step_code)


def identifier(place: str, name: str, value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    if not text:
        raise InputError(f"{place}: {name} is empty. Fill it in, or remove the row.")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)  # spreadsheets save 1 as 1.0


def _text(place: str, name: str, value: object) -> str:
    if isinstance(value, list) and len(value) == 1:  # as the benchmark's own JSON holds Gherkin
        value = value[0]
    if not isinstance(value, str | None):
        raise InputError(f"{place}: {name} is not text. Write it as one string.")
    return (value or "").strip()
