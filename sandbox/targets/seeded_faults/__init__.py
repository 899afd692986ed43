"""Makes mutants of the user's bug scripts. `sandbox/browser/page/fault.js` seeds one in a page."""

from collections.abc import Iterator

from sandbox.protocol import Watch
from sandbox.targets.base import Material, MutantCandidate, Target
from scoring.model.mutants import Mutant
from scoring.model.observations import Difference
from scoring.model.values import digest

SEEDED_FAULT = "seeded_fault"
# Bug scripts keep their own state there, which is no effect on the application.
BOOKKEEPING = "sessionStorage > "


class SeededFaults(Target):
    operators = (SEEDED_FAULT,)
    is_sampled = False  # the user has asked for each
    controls_show_reach = False

    def candidates(self, material: Material) -> Iterator[MutantCandidate]:
        for file, script in material.policy.faults.items():
            mutant = Mutant(
                mutant_id=digest(file, script)[:12],
                operator=SEEDED_FAULT,
                file=file,
                start=0,
                end=0,
                line=1,
                original="",
                replacement="",
                fault=script,
            )
            yield MutantCandidate.of(mutant)

    def switch_on(self, mutant: Mutant) -> Watch:
        assert mutant.fault
        return Watch(fault=mutant.fault)

    def without_effect(self, mutant: Mutant) -> Watch:
        """Each fault brings a script of its own, which no control gets."""
        return Watch(fault_is_idle=True)

    def is_noise(self, difference: Difference) -> bool:
        return BOOKKEEPING in difference.fact
