"""Copies what loading a project's modules has left in memory, so that its scenarios need not each load them."""

from dataclasses import replace

from scoring.analysis.flow.abstract import Callee, Known, Variables


class Loaded:
    """Holds the variables and the containers' contents as they stand before the first hook. It never changes."""

    def __init__(self, shared: dict[str, Known], added: dict[int, Known], next_number: int) -> None:
        self._shared = shared
        self._added = added
        self.next_number = next_number
        self._with_closures = [name for name, value in shared.items() if _has_a_closure(value)]

    def copy(self) -> tuple[dict[str, Known], dict[int, Known]]:
        """Returns variables and contents for one scenario. Its closures see its variables, and no other's."""
        shared = self._shared.copy()
        copier = _Copier({id(self._shared): shared})
        for name in self._with_closures:
            shared[name] = copier.value(shared[name])
        return shared, {number: copier.value(contents) for number, contents in self._added.items()}


class _Copier:
    """Copies each closure's variables once, so that what was shared stays shared."""

    def __init__(self, variables: dict[int, dict[str, Known]]) -> None:
        self._variables = variables
        self._callees: dict[Callee, Callee] = {}

    def value(self, value: Known) -> Known:
        if not _has_a_closure(value):
            return value
        entries = tuple((key, self.value(item)) for key, item in value.entries)
        return value._replace(functions=tuple(map(self._callee, value.functions)), entries=entries)

    def _callee(self, callee: Callee) -> Callee:
        if callee not in self._callees:
            copy = replace(
                callee,
                closure=self._scope(callee.closure),
                positional=tuple(map(self.value, callee.positional)),
                named={name: self.value(value) for name, value in callee.named.items()},
            )
            self._callees.setdefault(callee, copy)  # its closure may hold the function itself
        return self._callees[callee]

    def _scope(self, scope: Variables | None) -> Variables | None:
        if scope is None:
            return None
        if id(scope.variables) not in self._variables:
            copy = self._variables[id(scope.variables)] = {}
            for name, value in scope.variables.items():
                copy[name] = self.value(value)
        return Variables(self._variables[id(scope.variables)], self._scope(scope.outer))


def _has_a_closure(value: Known) -> bool:
    parts = [item for _, item in value.entries]
    for callee in value.functions:
        if callee.closure:
            return True
        parts += [*callee.positional, *callee.named.values()]
    return any(map(_has_a_closure, parts))
