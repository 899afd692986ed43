"""Reads requirements from a Markdown or CSV file, and links scenarios to them by their tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from e2eval.errors import InputError
from e2eval.files.text import read_text, unix_lines
from e2eval.inputs.tables import identifier, rows_of
from scoring.model.naming import name_some, slug

USUAL_FILES = ("requirements.md", "requirements.csv", "docs/requirements.md")
COLUMNS = ("id", "requirement")
ALIASES = dict.fromkeys(("req_id", "requirement_id", "tag", "key"), "id") | dict.fromkeys(
    ("description", "text"), "requirement"
)
# `REQ-1: Title`, `**[REQ-1]** Title`, `@login Title` or `3.2 Title`.
STARTS_WITH_AN_ID = re.compile(
    r"[*_`\[]*(?:@([\w.-]*\w)|([A-Za-z_-]*\d(?:[\w.-]*\w)?))[*_`\]]*([\s:.\u2013\u2014*-]*)(.*)", re.S
)
TAG_PREFIX = re.compile(r"^(req|requirement)s?-")
STORY_CLAUSES = (
    r"as (an?|the) ",
    r"(I|we)(\W?d| would| want| need| wish| can| should be able) ",
    r"(in order (to|that)|so (that|I|we)) ",
)
STORY_LINE = re.compile(rf"\W*({'|'.join(STORY_CLAUSES)})", re.IGNORECASE)
STORY_GOES_ON = re.compile(r"[a-z]|(And|But|Or|Because)\b")


class Requirement(NamedTuple):
    id: str
    text: str
    place: str = ""


class Requirements:
    def __init__(self, file: Path | None) -> None:
        self.by_tag: dict[str, list[Requirement]] = defaultdict(list)
        if file is None:
            return
        reader = _from_table if file.suffix.lower() in (".csv", ".tsv") else _from_markdown
        for found in reader(file):
            self.by_tag[slug(found.id)].append(found)

    def linked_by(self, tags: Iterable[str]) -> Requirement | None:
        """Returns the requirement of the first tag that names one. `@REQ-1` and `@req:REQ-1` both name REQ-1."""
        names = (name for tag in tags for name in (slug(tag), TAG_PREFIX.sub("", slug(tag))))
        for name in names:
            found = self.by_tag.get(name, [])
            if len(found) > 1:
                raise InputError(f"{found[1].place}: {found[0].id} is also at {found[0].place}. Give one another id.")
            if found:
                return found[0]
        return None

    def unlinked(self, linked: Collection[str]) -> list[str]:
        """Returns a warning about the requirements whose ids are not among these, if there are any."""
        ids = [found.id for found, *_ in self.by_tag.values() if found.id not in linked]
        return [f"{name_some(ids)}: no test has this as its first requirement tag."] if ids else []


def requirements_in(folders: Iterable[Path], named: Path | None) -> Requirements:
    """Reads the file that the user has named, or else the first of the usual ones in those folders."""
    usual = (folder / name for folder in folders for name in USUAL_FILES)
    requirements = Requirements(named or next(filter(Path.is_file, usual), None))
    if named and not requirements.by_tag:
        raise InputError(
            f"{named}: it has no requirement. Start a heading or a row with an id, as in `## REQ-1 Login`."
        )
    return requirements


def without_a_story(description: Sequence[str]) -> str:
    """A user story says who wants a feature and why. It names no behaviour that a scenario could be held to."""
    story: list[str] = []
    kept = []
    is_in_a_story = False
    for line in description:
        is_in_a_story = bool(STORY_LINE.match(line) or (is_in_a_story and STORY_GOES_ON.match(line)))
        if is_in_a_story:
            story.append(line)
        else:
            kept.append(line)
    clauses = [clause for clause in STORY_CLAUSES if re.search(rf"\b{clause}", " ".join(story), re.IGNORECASE)]
    return "\n".join(kept if len(clauses) > 1 else description)


def _from_table(file: Path) -> Iterator[Requirement]:
    for place, row in rows_of(file, COLUMNS, ALIASES):
        name = identifier(place, "id", row.get("id")).removeprefix("@")
        if slug(name):  # else it is a rule or a fence
            yield Requirement(re.sub(r"[\s,:]+", "-", name), unix_lines(row.get("requirement", "")).strip(), place)


def _from_markdown(file: Path) -> Iterator[Requirement]:
    """A requirement starts at a heading, a list item or a table's row that begins with an id."""
    text = unix_lines(read_text(file))
    lines = text.split("\n")
    tokens = MarkdownIt().enable("table").parse(text)
    headings = [
        (token.map, int(token.tag[1]), inner.content)
        for token, inner in pairwise(tokens)
        if token.type == "heading_open" and token.map
    ]
    with_a_section = set()
    for (start, below), level, title in headings:
        if named := STARTS_WITH_AN_ID.fullmatch(title):
            with_a_section.add(named[1] or named[2])
            ends = (
                span[0]
                for span, depth, other in headings
                if span[0] > start and (depth <= level or STARTS_WITH_AN_ID.match(other))
            )
            body = "\n".join(lines[below : next(ends, None)]).strip()
            yield Requirement(named[1] or named[2], body or named[4], f"{file}, line {start + 1}")
    for token in tokens:
        if token.type in ("list_item_open", "tr_open") and token.map:
            item = re.sub(r"^\s*([-+*|]|\d+[.)])?\s*", "", "\n".join(lines[slice(*token.map)])).strip(" |\n")
            named = STARTS_WITH_AN_ID.fullmatch(re.sub(r"\s*\|\s*", ": ", item))
            if not named or (named[1] or named[2]) in with_a_section:  # as in a table of contents
                continue
            if named[3].strip(" .") and (named[1] or token.type == "tr_open" or named[2][0].isalpha()):
                yield Requirement(named[1] or named[2], named[4], f"{file}, line {token.map[0] + 1}")
