"""Finds mutants of the pages and the JSON that a server sends. `sandbox/browser/responses.py` makes the edits."""

from sandbox.protocol import ResponseMutant, Watch
from sandbox.source.scripts import ApplicationSource
from sandbox.targets.base import MutantCandidate, Target
from sandbox.targets.responses.operators import response_mutants
from scoring.model.applications import Application, Mirror
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy


class ServerResponses(Target):
    operators = ("response_text", "response_number", "response_element", "response_json", "response_failure")

    def candidates(
        self, application: Application, source: ApplicationSource, policy: MutationPolicy
    ) -> list[MutantCandidate]:
        if not isinstance(application, Mirror):
            return []
        return [MutantCandidate.of(mutant) for mutant in response_mutants(application, source)]

    def switches(self, source: ApplicationSource, plan: MutationPlan) -> Watch:
        responses = []
        for probe, mutant in enumerate(plan.mutants):
            if edit := mutant.response:
                responses.append(
                    ResponseMutant(
                        probe=probe, request=edit.request, before=edit.before, after=edit.after, status=edit.status
                    )
                )
        return Watch(responses=responses)

    def changes_fixed_text(self, mutant: Mutant) -> bool:
        return mutant.response is not None and mutant.response.is_fixed_text
