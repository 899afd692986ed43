"""A pair that is not run counts as its run would have."""

from e2eval import evaluate
from tests.browser.conftest import ONLY_BASELINES
from tests.support import case, write_project

PAGE = "<button id=go>Go</button><button id=idle>Idle</button><p id=out class=on></p><script src=app.js></script>"
SCRIPT = """
const [out, go, idle] = ["out", "go", "idle"].map((id) => document.querySelector(`[id=${id}]`));
let calls = 0, age = 30;
const next = () => ++calls;
idle.addEventListener("click", () => { age = 0 });
go.addEventListener("click", () => {
  out.classList.add("on");
  document.addEventListener("click", () => { out.title = "heard" });
  out.style.backgroundColor = "red";
  out.style.background = "";
  if (age >= 18 && localStorage.getItem("ban") === null && next() >= 1) out.textContent = `ok ${calls}`;
});
"""
CHECK = case(when="el('go').click()", then="assert el('out').text == 'ok 1'")


def verdicts(mutants):
    return {
        (m.original, m.replacement, m.line): (len(m.killed_by_record_keys), len(m.survived_record_keys))
        for m in mutants
    }


def test_pruning_changes_no_verdict_and_no_score(tmp_path):
    # A page that could notice being read is never asked what a mutant would change.
    for name, script in {"pruned": SCRIPT, "whole": SCRIPT + "Proxy;"}.items():
        write_project(tmp_path / "both" / name, {"1": [CHECK]}, {"index.html": PAGE, "app.js": script})
    report = evaluate(tmp_path / "both", output=tmp_path / "out", **ONLY_BASELINES | {"mutation": True})
    pruned, whole = report.mutation_results["pruned"], report.mutation_results["whole"]

    spared = {(m.original, m.line) for m in pruned if m.pruned_record_keys}
    assert spared >= {('"click"', 5), ('out.classList.add("on")', 7), (">=", 11), ("18", 11)}
    assert not [original for original, line in spared if line in (8, 10)]
    assert not any(mutant.pruned_record_keys for mutant in whole)
    assert verdicts(whole).items() >= verdicts(pruned).items()
    assert report.tests[0].mutation_score == report.tests[1].mutation_score
