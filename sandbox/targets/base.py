"""A target is a part of an application in which mutants are found and switched on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sandbox.protocol import Watch
from sandbox.source.project import OwnProject
from sandbox.source.scripts import ApplicationSource
from sandbox.targets.sites import Site
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy
from scoring.model.observations import Difference
from scoring.model.survey import Survey
from scoring.model.values import Place


@dataclass(frozen=True)
class Material:
    """It holds all that the targets find one project's mutants in."""

    application: Application
    """For a served application, this is its mirror."""
    source: ApplicationSource
    policy: MutationPolicy
    survey: Survey | None = None
    project: OwnProject | None = None
    """Both are there where the project's own sources are instrumented."""

    @property
    def is_confined(self) -> bool:
        return self.survey is not None and self.survey.sources.policy.is_confined

    @property
    def left_alone(self) -> dict[str, str]:
        """Maps each file that is not mutated to the reason. What is built from mutated sources is not among them."""
        if self.survey is None:
            return self.source.left_alone
        sent = {file: reason for file, reason in self.source.left_alone.items() if file not in self.survey.replaced}
        return sent | self.survey.left_alone

    def is_unused(self, constant: str | None) -> bool:
        """Says whether the project's sources name the constant only where they define it."""
        return bool(constant and self.project and self.project.words[constant.encode()] == 1)

    def content_of(self, file: str) -> bytes:
        """Returns nothing for a file that only a source map names."""
        if self.project and file in self.project.all_files:
            return self.project.content_of(file)
        return self.source.contents.get(file, b"")


class MutantCandidate(NamedTuple):
    mutant_id: str
    operator: str
    place: Place
    """Patterns and comments choose mutants by this."""
    make: Callable[[], Mutant | None]
    """Returns the mutant, or None if it would be invalid. That may be slow, so only sampled candidates are asked."""
    last_line: int

    @classmethod
    def of(cls, mutant: Mutant) -> "MutantCandidate":
        return cls(mutant.mutant_id, mutant.operator, mutant.place, lambda: mutant, mutant.last_line)

    @classmethod
    def at(cls, site: Site, content: bytes, target: str) -> "MutantCandidate":
        def make() -> Mutant | None:
            return site.mutant(content, target=target) if site.parses() else None

        return cls(site.mutant_id, site.operator, site.place, make, site.last_line)


class Target(ABC):
    """A mutant's probe is its position in the plan. A job's report names the probes that the test reached."""

    operators: tuple[str, ...]
    is_sampled = True
    """If this is false, every candidate is run, whatever the caps and patterns."""
    controls_show_reach = True
    """If this is false, only a run with the mutant switched on shows whether a test reaches it."""

    @abstractmethod
    def candidates(self, material: Material) -> Iterable[MutantCandidate]:
        """Gives every mutant that could be made. An edit elsewhere must not change a mutant's id."""

    def switches(self, source: ApplicationSource, plan: MutationPlan) -> Watch:
        """Returns what every control and every mutant's run gets: this target's mutants, all switched off."""
        return Watch()

    def switch_on(self, mutant: Mutant) -> Watch:
        """Returns what the mutant's own run needs besides the number of its probe."""
        return Watch()

    def without_effect(self, mutant: Mutant) -> Watch | None:
        """Returns what makes the mutant's run harmless, if the controls do not deliver it in the same way."""
        return None

    def is_noise(self, difference: Difference) -> bool:
        """Says whether the difference comes from switching a mutant on, rather than from its effect."""
        return False

    def changes_fixed_text(self, mutant: Mutant) -> bool:
        """Says whether the mutant changes what comes with a page, rather than what an action brings about."""
        return False
