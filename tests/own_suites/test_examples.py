"""The projects in `examples/`, against what plain `behave` makes of them."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from e2eval import load_evaluation
from tests.forking import run_forked

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def score(folder, *flags):
    before, output = contents(folder), folder.with_name("out")
    done = run_forked("e2eval", "run", ".", "--output", output, "--workers", 2, "--no-coverage", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert contents(folder) == before
    return load_evaluation(output)


def plain_outcomes(folder, *command, **variables):
    variables |= {"SE_CHROMEDRIVER": shutil.which("chromedriver"), "SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
    done = subprocess.run(
        [*command, "-f", "json", "-o", "plain.json"], cwd=folder, env=os.environ | variables, capture_output=True
    )
    assert done.returncode == 0, done.stdout
    scenarios = [found for feature in json.loads((folder / "plain.json").read_text()) for found in feature["elements"]]
    return [(found["name"], found["status"][:4]) for found in scenarios if found["type"] == "scenario"]


def assert_strong_beats_weak(report, plain):
    strong, weak = report.tests
    assert [(test.scenario_title, test.runtime.status) for test in report.tests] == plain
    assert strong.mutation_score > 60 > weak.mutation_score
    assert strong.test_quality_score > weak.test_quality_score + 15


def test_flask_with_a_login_in_before_all(tmp_path):
    folder = shutil.copytree(ROOT / "examples/flask-shop", tmp_path / "shop")
    report = score(
        folder, "--tags", "@SHOP-2", "--max-mutants", 6, "--mutation-operators", "arithmetic,dom_update,response_json"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([sys.executable, "-m", "flask", "--app", "app", "run", "--port", str(port)], cwd=folder)
    try:
        while socket.socket().connect_ex(("127.0.0.1", port)) and server.poll() is None:
            time.sleep(0.1)
        plain = plain_outcomes(
            folder, sys.executable, "-m", "behave", "features/coupon.feature", BASE_URL=f"http://127.0.0.1:{port}"
        )
    finally:
        server.kill()
        server.wait()

    assert_strong_beats_weak(report, plain)
    assert {mutant.file for mutant in report.mutation_results["shop"]} >= {"static/shop.js"}
    assert any(mutant.operator == "response_json" for mutant in report.mutation_results["shop"])


def test_django_with_splinter_in_an_older_environment(tmp_path):
    folder = shutil.copytree(ROOT / "examples/django-library", tmp_path / "library")
    (folder / ".venv").symlink_to(ROOT / ".venv/django")
    report = score(
        folder, "--mutate-include", "served/borrow", "--mutation-operators", "response_number,response_element"
    )

    assert_strong_beats_weak(report, plain_outcomes(folder, folder / ".venv/bin/python", "manage.py", "behave"))
    manifest = json.loads((tmp_path / "out/run_manifest.json").read_text())
    assert "Behave 1.2.6, Selenium 4.9.1" in manifest["interpreter"]
