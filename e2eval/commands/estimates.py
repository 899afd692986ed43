"""Prints what `--dry-run` has found."""

from collections.abc import Mapping

from e2eval.commands.base import Exit
from e2eval.reports import wording
from e2eval.run.estimate import RunEstimate, estimate
from e2eval.run.series import Part


def print_estimate(found: RunEstimate) -> None:
    print(f"A rough estimate for {wording.tests(found.tests)}. Nothing was run or sent.")
    if found.calls:
        read = found.tokens["read"]
        written = found.tokens["written"]
        print(f"Model: {found.calls:,} calls, about {read:,} tokens in and {written:,} out.")
        if found.cost is None:
            print("Cost: unknown; give --prices.")
        else:
            most = f"{wording.dollars(found.most_cost)} if every answer is as long as allowed"
            print(f"Cost: about {wording.dollars(found.cost)}, and {most}.")
    else:
        print("Model: 0 calls, $0.")
    print(f"Browser: about {found.browser_jobs:,} runs.")
    print(f"Time: about {wording.duration(found.seconds)}.")
    if found.caps_in_the_way:
        print(f"It would probably stop early, at {' or '.join(found.caps_in_the_way)}.")


def print_estimates(parts: Mapping[str, Part]) -> Exit:
    for name, part in parts.items():
        print(f"{name}, as if it ran alone:")
        print_estimate(estimate(part.in_the_shared_run, part.inventory, part.extra_work))
    return Exit.FINISHED
