"""Both methods of coverage, on real pages."""

from pathlib import Path

import pytest

from tests.browser.test_isolation import SERVE
from tests.support import case

SCRIPT = """\ufeff// \U0001f375 takes two units of UTF-16
function first() {
  return 1;
}
function second(big) {
  if (big) {
    return 2;
  }
  return 3;
}
function leave(url) {
  location = url;
}
function never() {
  return 4;
}
""".replace("\n", "\r\n").encode()
FILES = {
    "index.html": '<meta charset=utf-8><script src="app.js"></script>',
    "other.html": "<p id=other>\n<script>\nfunction inline() {\nreturn 5\n}\nfunction unused() {\nreturn 6\n}</script>",
    "app.js": SCRIPT,
}


@pytest.mark.parametrize(("method", "engine"), [("cdp", "fast"), ("cdp", "plain"), ("istanbul", "fast")])
def test_every_document_counts_however_it_was_left(evaluated, monkeypatch, method, engine):
    monkeypatch.chdir(Path(__file__).parents[2])
    wander = f"""{SERVE}
js('first()')
d.refresh()
js('second(false)')
js(f'leave("http://127.0.0.1:{{server.server_port}}/other.html")')
WebDriverWait(d, 100).until(lambda _: el('other'))
js('inline()')
"""
    cases = case(when=wander), case(when="js('second(true)')\nd.quit()")
    report = evaluated(FILES, *cases, coverage=True, coverage_method=method, engine=engine)
    wandering, short = ({file.file_path: file for file in test.coverage.files} for test in report.tests)
    whole = {file.file_path: file for file in report.projects[0].coverage.files}

    assert report.projects[0].coverage.method == method
    assert (wandering["app.js"].function_coverage, wandering["app.js"].branch_coverage) == (75, 50)
    assert (short["app.js"].function_coverage, short["other.html"].statement_coverage) == (25, 0)
    assert (whole["app.js"].missed_lines, whole["app.js"].branch_coverage) == ((14, 15), 100)
    assert whole["other.html"].missed_lines == (6, 7)


def test_a_tab_that_the_page_opens_counts_beside_the_first(evaluated):
    popup = f"""{SERVE}
js('first()')
js('void open("other.html")')
d.switch_to.window(d.window_handles[-1])
WebDriverWait(d, 100).until(lambda _: el('other'))
js('inline()')
"""
    [test] = evaluated(FILES, case(when=popup), coverage=True, coverage_method="cdp").tests
    assert test.runtime.engine == "fast"
    assert {file.file_path: file.function_coverage for file in test.coverage.files} == {"app.js": 25, "other.html": 50}
