"""`make cluster`: the demo on two Ray nodes, one of which is stopped on the way, against a run on this machine."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from ray.cluster_utils import Cluster

from e2eval import load_evaluation

DEMO = [
    sys.executable,
    "-m",
    "e2eval",
    "demo",
    "--quiet",
    "--workers",
    "4",
    "--coverage-method",
    "cdp",
    "--max-mutants",
    "12",
]


def scores(folder):
    report = load_evaluation(folder)
    tests = [(test.test_quality_score, test.mutation_score, test.origin, test.coverage) for test in report.tests]
    return report.complete, tests, [mutant.status for mutant in report.mutation_results["tea-shop"]]


def mutants_run(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/events.sqlite?mode=ro", uri=True)) as log:
        return log.execute("SELECT count(*) FROM events WHERE event LIKE '%mutant_ran%'").fetchone()[0]
    return 0


def main(folder):
    subprocess.run([*DEMO, "--output", folder / "local"], check=True)
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=1, include_dashboard=False, node_ip_address="127.0.0.1")
        second = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
        run = subprocess.Popen(
            [*DEMO, "--output", folder / "ray", "--executor", "ray", "--ray-address", cluster.address]
        )
        while mutants_run(folder / "ray") < 3 and run.poll() is None:
            time.sleep(0.2)
        cluster.remove_node(second, allow_graceful=False)
        assert run.poll() is None, "the run ended before the node was stopped"
        assert run.wait() == 0
    finally:
        cluster.shutdown()
    assert scores(folder / "ray") == scores(folder / "local")
    print("Two nodes, with one stopped on the way, gave the scores of a local run.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
