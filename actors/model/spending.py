"""Every call is in the log before it is sent, at its worst case. So a cap holds even if the run is killed."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

from actors.log.events import CallEnded, CallSent, Event
from actors.log.state import State
from actors.model.prices import Tariff
from bus.budget import Amounts, Budget
from scoring.model.accounts import Call, Usage

COST = "--max-cost"
TOKENS = "--max-model-tokens"


class Spending:
    def __init__(
        self, caps: Amounts, tariff: Tariff, state: State, record: Callable[[Sequence[Event]], Awaitable[None]]
    ) -> None:
        self.tariff = tariff
        self.record = record
        self.overrun = 0
        """This is the most tokens by which an answer has passed its limit. Later calls reserve that many more."""
        charges = [self.amounts(usage) for usage in state.charges]
        self.budget = Budget(caps, {name: sum(charge[name] for charge in charges) for name in caps})

    def amounts(self, usage: Usage) -> Amounts:
        """A call from a start that knew no price counts at today's."""
        cost = usage.cost_usd
        if cost is None:
            cost = self.tariff.worst(usage.input_tokens, usage.output_tokens).cost_usd
        return {COST: cost or 0, TOKENS: usage.input_tokens + usage.output_tokens}


class OpenCall:
    """Accounts for the attempts to send one request."""

    def __init__(self, spending: Spending, worst: Usage, *, rank: int) -> None:
        self._spending = spending
        self._worst = worst
        self._rank = rank
        self._call_id = ""
        self._is_open = False

    async def open(self) -> None:
        """Raises BudgetSpentError if the call might pass a cap."""
        await self._spending.budget.reserve(self._spending.amounts(self._worst), rank=self._rank)
        self._is_open = True
        self._call_id = uuid4().hex
        await self._spending.record([CallSent(call_id=self._call_id, worst=self._worst)])

    async def close(self, call: Call | None) -> None:
        """`call` is None for a request that the service never took, and so never bills."""
        ended = CallEnded(call_id=self._call_id, call=call)
        await self._spending.record([ended])
        self._settle(ended.charge(self._worst))

    def abandon(self) -> None:
        """Charges the worst case, since the service may have done the work though no answer came."""
        self._settle(self._worst)

    @contextmanager
    def abandoned_on_a_crash(self) -> Iterator[None]:
        """Abandons the call if the block raises, since other calls may be waiting for what it has reserved."""
        try:
            yield
        except Exception:
            if self._is_open:
                self.abandon()
            raise

    def _settle(self, charge: Usage) -> None:
        self._is_open = False
        self._spending.budget.settle(self._spending.amounts(self._worst), self._spending.amounts(charge))
