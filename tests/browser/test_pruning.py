"""A pair that is not run counts as its run would have."""

from tests.support import case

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


def verdicts(report):
    mutants = report.mutation_results["p"]
    return {(m.original, m.replacement, m.line): (m.killed_by_record_keys, m.survived_record_keys) for m in mutants}


def test_pruning_changes_no_verdict_and_no_score(evaluated):
    pruned = evaluated({"index.html": PAGE, "app.js": SCRIPT}, CHECK, mutation=True)
    # A page that could notice being read is never asked what a mutant would change.
    whole = evaluated({"index.html": PAGE, "app.js": SCRIPT + "Proxy;"}, CHECK, mutation=True)

    spared = {(m.original, m.line) for m in pruned.mutation_results["p"] if m.pruned_record_keys}
    assert spared >= {('"click"', 5), ('out.classList.add("on")', 7), (">=", 11), ("18", 11)}
    assert not [original for original, line in spared if line in (8, 10)]
    assert not any(mutant.pruned_record_keys for mutant in whole.mutation_results["p"])
    assert verdicts(whole).items() >= verdicts(pruned).items()
    assert whole.tests[0].mutation_score == pruned.tests[0].mutation_score
