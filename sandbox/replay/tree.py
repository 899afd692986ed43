"""Remembers what a test asked after each series of answers, so that its code need not run again for the same series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..protocol import Report
from .detached import DetachedTest
from .messages import Answer, Ending, Request


@dataclass(eq=False)
class Node:
    request: Request
    after: dict[Answer, "Node"] = field(default_factory=dict)
    usual_facts: str | None = None
    """The page had these facts, in JSON, when a run with no mutant on observed it here."""

    def outlook(self) -> Iterator[tuple["Node", Answer | None]]:
        """Yields this node and those likely to follow, each with its likely answer. That is the one that came first."""
        node = self
        while node.after:
            answer, following = next(iter(node.after.items()))
            yield node, answer
            node = following
        yield node, None


class AnswerTree:
    def __init__(self, test: DetachedTest) -> None:
        self._test = test
        self._root = Node(test.first_request())
        self.size = 1

    def walk(self, perform: Callable[[Node], Answer]) -> Report:
        """Performs the test's requests in turn, and returns its outcome. Raises DoubtError or LookAheadError."""
        node = self._root
        history: list[tuple[Request, Answer]] = []
        try:
            while not isinstance(node.request, Ending):
                answer = perform(node)
                history.append((node.request, answer))
                if answer not in node.after:
                    node.after[answer] = Node(self._test.request_after(history))
                    self.size += 1
                node = node.after[answer]
        finally:
            self._test.stop()
        return node.request.report
