"""Traces a rendered page's lines to the templates that `--since` has found changed, for the scripts within them."""

from difflib import SequenceMatcher

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.source.mirroring import TEMPLATE_SUFFIXES
from sandbox.targets.base import Material, MutantCandidate
from scoring.model.changes import ChangedLines
from scoring.model.mutants import Mutant
from scoring.model.values import Place

# One line alone may stand in another template too.
FEWEST_LINES_ALIKE = 2


class RenderedLines:
    def __init__(self, material: Material, changed: ChangedLines) -> None:
        self._material = material
        self._templates = [file for file in changed if file.endswith(TEMPLATE_SUFFIXES)]
        self._origins: dict[str, dict[int, Place]] = {}

    def at_its_template(self, candidate: MutantCandidate) -> MutantCandidate:
        """Returns the candidate with its place in a changed template, or as it is if it comes from none."""
        page = candidate.place.file
        project = self._material.project
        if not self._templates or project is None:
            return candidate
        if page in project.all_files or not page.endswith(PAGE_SUFFIXES):
            return candidate
        if page not in self._origins:
            self._origins[page] = self._origins_in(page)
        origin = self._origins[page].get(candidate.place.line)
        if origin is None:
            return candidate

        def make() -> Mutant | None:
            mutant = candidate.make()
            return mutant.model_copy(update={"origin": origin}) if mutant else None

        return candidate._replace(place=origin, last_line=origin.line, make=make)

    def _origins_in(self, page: str) -> dict[int, Place]:
        origins = {}
        for template in self._templates:
            matcher = SequenceMatcher(None, self._lines_of(page), self._lines_of(template), autojunk=False)
            for in_page, in_template, size in matcher.get_matching_blocks():
                if size >= FEWEST_LINES_ALIKE:
                    for offset in range(1, size + 1):
                        origins[in_page + offset] = Place(file=template, line=in_template + offset)
        return origins

    def _lines_of(self, file: str) -> list[bytes]:
        return [line.strip() for line in self._material.content_of(file).split(b"\n")]
