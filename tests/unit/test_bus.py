"""The bus, the limits, and the log on real SQLite."""

from contextlib import suppress

import anyio
import pytest
from pydantic import BaseModel, TypeAdapter

from bus.actor import Actor
from bus.broker import Bus, receive_batch
from bus.budget import Budget, BudgetSpentError, Stopwatch
from bus.journal import Journal
from bus.limits import Backlog, Pool
from bus.log import LogFormat, UnreadableLogError, open_log

pytestmark = pytest.mark.anyio


async def test_subscribers_get_their_kind_and_a_slow_one_holds_nobody_back():
    bus = Bus()
    with bus.subscribe(int) as numbers, bus.subscribe(object, keep=2) as slow:
        for message in (1, "a", True, 3):
            bus.publish(message)
        bus.close()
        assert await receive_batch(numbers) == [1, True, 3]
        assert [message async for message in slow] == [True, 3]


async def test_an_actor_keeps_to_its_limit():
    class Counting(Actor[int]):
        busy = 0

        async def answer(self, request):
            self.busy += 1
            await anyio.sleep(0.01)
            seen.append(self.busy)
            self.busy -= 1

    bus, seen = Bus(), []
    actor = Counting(bus, int, at_once=3)
    for number in range(9):
        bus.publish(number)
    bus.close()
    await actor.run()
    assert (len(seen), max(seen)) == (9, 3)


def test_the_lowest_rank_gets_the_next_of_the_shared_slots():
    backlog = Backlog({("a", "b"): 3})
    for item in ("a3", "a1", "a5", "b2", "b4", "b6"):
        backlog.add(item[0], item, rank=int(item[1]))
    assert list(backlog.take_ready()) == ["a1", "b2", "a3"]
    assert list(backlog.take_ready()) == []
    backlog.finish("a")
    backlog.close(["b"])
    assert list(backlog.take_ready()) == ["a5"]


def test_items_that_were_added_together_hold_one_slot_until_the_last_has_finished():
    backlog = Backlog({("a",): 1})
    backlog.add("a", "one", "two")
    backlog.add("a", "three")
    assert list(backlog.take_ready()) == ["one", "two"]
    backlog.finish("a", is_the_last=False)
    assert (list(backlog.take_ready()), backlog.in_flight) == ([], 1)
    backlog.finish("a")
    assert list(backlog.take_ready()) == ["three"]


async def test_a_reservation_waits_for_room_and_is_refused_only_when_none_can_come():
    budget, admitted = Budget({"cost": 10}, {"cost": 2}), []

    async def work(rank):
        with suppress(BudgetSpentError):
            await budget.reserve({"cost": 5}, rank=rank)
            admitted.append(rank)
            await anyio.sleep(0.01)
            budget.settle({"cost": 5}, {"cost": 1.5})

    async with anyio.create_task_group() as tasks:
        for rank in (9, 4, 3, 2, 1):
            tasks.start_soon(work, rank)
    assert admitted == [9, 1, 2]


def test_a_stopwatch_runs_only_while_work_is_in_flight():
    times = iter([0, 1, 3, 4, 100, 104, 107])
    stopwatch = Stopwatch(10, lambda: next(times))
    for change in (1, 1, -1, -1, 1):
        stopwatch.count(change)
    assert (stopwatch.has_run_out, stopwatch.has_run_out) == (False, True)


async def test_borrowing_alone_keeps_all_others_out():
    pool, out, company = Pool([1, 2, 3]), set(), []

    async def borrow(alone):
        async with pool.borrow(alone=alone) as member:
            out.add(member)
            await anyio.sleep(0.01)
            company.append((alone, len(out)))
            out.remove(member)

    async with anyio.create_task_group() as tasks:
        for alone in (False, False, True, True, False, False):
            tasks.start_soon(borrow, alone)
    assert [count for alone, count in company if alone] == [1, 1]
    assert len(company) == 6


def numbers(version):
    return LogFormat(version, TypeAdapter(int), key_of=lambda _: None)


class Total(BaseModel):
    total: int = 0


async def test_a_journal_comes_back_with_or_without_its_checkpoint(tmp_path):
    async def reopen(record=()):
        folded = []

        def fold(state, event):
            folded.append(event)
            return Total(total=state.total + event)

        async with open_log(tmp_path / "log", numbers(1)) as log:
            journal = Journal(log, Total(), fold, tmp_path / "checkpoints")
            await journal.catch_up()
            await journal.record(record)
        return journal.state.total, len(folded)

    await reopen([1] * 1500)
    await reopen([5])
    assert await reopen() == (1505, 1)
    [checkpoint] = (tmp_path / "checkpoints").iterdir()
    checkpoint.write_text("{half")
    assert await reopen() == (1505, 1501)


async def test_a_log_of_a_later_format_is_refused(tmp_path):
    async with open_log(tmp_path / "log", numbers(2)):
        pass
    with pytest.raises(UnreadableLogError, match="format 2"):
        async with open_log(tmp_path / "log", numbers(1)):
            pass


async def test_writing_raises_a_logs_format_and_reading_changes_nothing(tmp_path):
    async with open_log(tmp_path / "log", numbers(1)) as log:
        await log.append([7])
    stored = (tmp_path / "log").read_bytes()
    async with open_log(tmp_path / "log", numbers(2), read_only=True) as log:
        assert [event async for event in log.read_all()] == [7]
    assert (tmp_path / "log").read_bytes() == stored

    async with open_log(tmp_path / "log", numbers(2)) as log:
        assert log.length == 1
    with pytest.raises(UnreadableLogError, match="format 2"):
        async with open_log(tmp_path / "log", numbers(1), read_only=True):
            pass
