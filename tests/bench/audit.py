"""The tables of `docs/e2edev-audit.md`, from a run's folder: `python -m tests.bench.audit RUN`."""

import sys
from collections import Counter

from e2eval import load_evaluation
from scoring.scores.formulas import PASSING_MUTATION_SCORE

CLASSES = ("Strong", "Partial", "Blind", "Not shown", "Broken")


def class_of(test):
    if test.runtime.failure:
        return "Broken"
    if test.mutation_score is None:
        return "Not shown"
    return "Strong" if test.mutation_score >= PASSING_MUTATION_SCORE else "Partial" if test.mutation_score else "Blind"


def table(heading, rows):
    print("", f"| {' | '.join(heading)} |", f"|{'---|' * len(heading)}", sep="\n")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def main():
    report = load_evaluation(sys.argv[1])
    classes = Counter(map(class_of, report.tests))
    table(["Class", "Tests", "Share"], [(c, classes[c], f"{classes[c] / len(report.tests):.0%}") for c in CLASSES])

    causes = [test.runtime_trace.failure_attribution for test in report.tests if test.runtime.failure]
    rules = Counter((cause.origin, cause.signals[0]) for cause in causes)
    table(["Origin", "Rule", "Tests"], [(origin, f"`{rule}`", n) for (origin, rule), n in sorted(rules.items())])

    rows = []
    for project in report.projects:
        own = Counter(class_of(test) for test in report.tests if test.project_id == project.project_id)
        score = report.mutation_analyses[project.project_id].score
        rows.append((project.project_id, *(own[name] for name in CLASSES), "N/A" if score is None else f"{score:.0f}"))
    table(["Project", *CLASSES, "Mutation score"], rows)


if __name__ == "__main__":
    main()
