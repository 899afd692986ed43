"""The tables of `docs/e2edev-audit.md`, from a run's folder: `python -m tests.bench.audit RUN`."""

import sys
from collections import Counter

from e2eval import load_evaluation
from scoring.scores.verdicts import TestVerdict


def table(heading, rows):
    print("", f"| {' | '.join(heading)} |", f"|{'---|' * len(heading)}", sep="\n")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def main():
    report = load_evaluation(sys.argv[1])
    verdicts = Counter(test.verdict for test in report.tests)
    shares = [(verdict, verdicts[verdict], f"{verdicts[verdict] / len(report.tests):.0%}") for verdict in TestVerdict]
    table(["Verdict", "Tests", "Share"], shares)

    causes = [test.runtime_trace.failure_attribution for test in report.tests if test.runtime.failure]
    rules = Counter((cause.origin, cause.signals[0]) for cause in causes)
    table(["Origin", "Rule", "Tests"], [(origin, f"`{rule}`", n) for (origin, rule), n in sorted(rules.items())])

    rows = []
    for project in report.projects:
        own = Counter(test.verdict for test in report.tests if test.project_id == project.project_id)
        score = report.mutation_analyses[project.project_id].score
        rows.append(
            (project.project_id, *(own[name] for name in TestVerdict), "N/A" if score is None else f"{score:.0f}")
        )
    table(["Project", *TestVerdict, "Mutation score"], rows)


if __name__ == "__main__":
    main()
