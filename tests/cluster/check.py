"""`make cluster`: runs on two Ray nodes, against the same runs on this machine. Arguments name the checks to make."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from ray.cluster_utils import Cluster

from e2eval import load_evaluation

E2EVAL = [sys.executable, "-m", "e2eval"]
USUAL = ["--quiet", "--offline", "--coverage-method", "cdp"]
SHOP = Path(__file__).parents[2] / "examples" / "flask-shop"
# It starts only if it is still a program, and if the linked packages are there.
START = '#!/bin/sh\ntest -f node_modules/tea/package.json && exec python -m flask --app app run --port "$1"\n'


def scores(folder):
    report = load_evaluation(folder)
    tests = [(test.test_quality_score, test.mutation_score, test.origin, test.coverage) for test in report.tests]
    (mutants,) = report.mutation_results.values()
    return [report.complete, *((mutant.mutant_id, mutant.status) for mutant in mutants), *tests]


def require_the_same_scores(folder):
    for remote, local in zip(scores(folder / "ray"), scores(folder / "local"), strict=True):
        assert remote == local, f"On Ray: {remote}\nHere: {local}"


def mutants_run(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/events.sqlite?mode=ro", uri=True)) as log:
        return log.execute("SELECT count(*) FROM events WHERE event LIKE '%mutant_ran%'").fetchone()[0]
    return 0


def on_ray(cluster):
    return ["--executor", "ray", "--ray-address", cluster.address]


def check_served(folder, cluster):
    """The nodes share this machine's disk, so the project and the output lie where only the coordinator sees them."""
    disk = folder / "disk"
    private = folder / "private"
    private.mkdir()
    shop = shutil.copytree(SHOP, disk / "shop")
    # With this line mutated, tests no longer wait for the cart, and their outcome is a race.
    script = shop / "static" / "shop.js"
    script.write_text(script.read_text().replace("ariaBusy = true;", "ariaBusy = true; // e2eval: ignore"))
    (shop / "start").write_text(START)
    (shop / "start").chmod(0o755)
    (shop / "node_modules" / "tea").mkdir(parents=True)
    (shop / "node_modules" / "tea" / "package.json").write_text("{}")
    hidden = ["bwrap", "--dev-bind", "/", "/", "--bind", disk, private, "--die-with-parent"]
    run = [*hidden, *E2EVAL, "run", private / "shop", *USUAL, "--workers", "2", "--max-mutants", "6"]
    run += ["--app-command", "./start {port}"]

    refused = subprocess.run([*run, "--output", private / "no", *on_ray(cluster)], capture_output=True, text=True)
    print(refused.stderr, end="")
    assert f"127.0.0.1, 127.0.0.1 has no {private}/shop/node_modules" in refused.stderr

    (shop / "node_modules").rename(folder / "node_modules")
    (shop / "node_modules").symlink_to(folder / "node_modules")
    subprocess.run([*run, "--output", private / "ray", *on_ray(cluster)], check=True)
    subprocess.run([*run, "--output", private / "local"], check=True)
    assert any(mutant.file == "app.py" for mutant in load_evaluation(disk / "ray").mutation_results["shop"])
    require_the_same_scores(disk)
    print("A served application on two nodes gave the scores of a local run.")


def check_static(folder, cluster):
    demo = [*E2EVAL, "demo", *USUAL, "--workers", "4", "--max-mutants", "12"]
    subprocess.run([*demo, "--output", folder / "local"], check=True)
    run = subprocess.Popen([*demo, "--output", folder / "ray", *on_ray(cluster)])
    while mutants_run(folder / "ray") < 3 and run.poll() is None:
        time.sleep(0.2)
    cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    assert run.poll() is None, "the run ended before the node was stopped"
    assert run.wait() == 0
    require_the_same_scores(folder)
    print("Two nodes, with one stopped on the way, gave the scores of a local run.")


# The last one stops a node.
CHECKS = {"served": check_served, "static": check_static}


def main(folder, names):
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=1, include_dashboard=False, node_ip_address="127.0.0.1")
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
        for name, check in CHECKS.items():
            if name in names:
                check(folder, cluster)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or CHECKS)
