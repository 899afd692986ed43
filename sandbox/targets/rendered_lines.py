"""Traces a rendered page's lines to the project's templates, for the scripts within them."""

from difflib import Match, SequenceMatcher
from functools import cache, cached_property

from sandbox.applications.files import PAGE_SUFFIXES
from sandbox.source.mirroring import TEMPLATE_SUFFIXES
from sandbox.source.project import is_built
from sandbox.targets.base import Material, MutantCandidate
from scoring.model.mutants import Mutant
from scoring.model.values import Place

# One line alone may stand in another template too.
FEWEST_LINES_ALIKE = 2


class RenderedLines:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._lines_of = cache(self._read_lines)
        self._blocks_of = cache(self._match)

    @cached_property
    def _templates(self) -> dict[str, set[bytes]]:
        """Maps each template to its lines. They are read only once a rendered page has a mutant."""
        assert self._material.project
        files = sorted(self._material.project.all_files)
        return {
            file: set(self._lines_of(file)) for file in files if file.endswith(TEMPLATE_SUFFIXES) and not is_built(file)
        }

    def at_its_template(self, candidate: MutantCandidate) -> MutantCandidate:
        """Returns the candidate with its place in a template, or as it is if it comes from none."""
        page = candidate.place.file
        project = self._material.project
        if project is None or page in project.all_files or not page.endswith(PAGE_SUFFIXES):
            return candidate
        origin = self._origin_of(page, candidate.place.line - 1)
        if origin is None:
            return candidate

        def make() -> Mutant | None:
            mutant = candidate.make()
            return mutant.model_copy(update={"origin": origin}) if mutant else None

        return candidate._replace(place=origin, last_line=origin.line, make=make)

    def _origin_of(self, page: str, index: int) -> Place | None:
        """The template that has most of the lines around it wins."""
        line = set(self._lines_of(page)[index : index + 1])
        origin = None
        longest = FEWEST_LINES_ALIKE - 1
        for template, its_lines in self._templates.items():
            if line.isdisjoint(its_lines):
                continue
            for in_page, in_template, size in self._blocks_of(page, template):
                if in_page <= index < in_page + size and size > longest:
                    origin = Place(file=template, line=in_template + index - in_page + 1)
                    longest = size
        return origin

    def _match(self, page: str, template: str) -> list[Match]:
        matcher = SequenceMatcher(None, self._lines_of(page), self._lines_of(template), autojunk=False)
        return matcher.get_matching_blocks()

    def _read_lines(self, file: str) -> list[bytes]:
        return [line.strip() for line in self._material.content_of(file).split(b"\n")]
