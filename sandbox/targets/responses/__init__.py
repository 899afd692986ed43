"""Finds mutants of the pages and the JSON that a server sends. `sandbox/browser/responses.py` makes the edits."""

from sandbox.protocol import ResponseMutant, Watch
from sandbox.source.scripts import ApplicationSource
from sandbox.targets.base import Material, MutantCandidate, Target
from sandbox.targets.responses.operators import response_mutants
from scoring.model.applications import Mirror
from scoring.model.mutants import Mutant, MutationPlan
from scoring.model.survey import Survey


class ServerResponses(Target):
    operators = ("response_text", "response_number", "response_element", "response_json", "response_failure")

    def candidates(self, material: Material) -> list[MutantCandidate]:
        mirror = material.application
        if not isinstance(mirror, Mirror):
            return []
        mutants = response_mutants(mirror, material.source)
        if material.survey and not material.policy.names_operators:
            mutants = [mutant for mutant in mutants if not _has_mutated_source(mutant.file, mirror, material.survey)]
        return [MutantCandidate.of(mutant) for mutant in mutants]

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


def _has_mutated_source(file: str, mirror: Mirror, survey: Survey) -> bool:
    if file in mirror.requests:
        return survey.has_server_code
    return file in survey.replaced or (survey.has_page_code and file not in survey.sources.static_pages)
