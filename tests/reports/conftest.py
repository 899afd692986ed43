"""One real run of a small project whose every name is hostile, and one of a weakened copy."""

import shutil

import pytest

from e2eval import evaluate
from tests.browsing import chromium
from tests.support import case, write_project

HOSTILE = '=1+1 <img src=x onerror="document.title=1"></script><!-- **bold** [link](x) | {0} \x1b[2J'
PAGE = "<button id=add>Add</button><p id=total>0</p><script src=app.js></script>"
SCRIPT = """\
/* é */ const total = document.querySelector("p"); // </script><b id=injected>
add.onclick = () => { total.textContent = Number(total.textContent) + 12 };
function unused() { return 1 + 1 }
"""
ADD, TOTAL = "el('add').click()", "assert el('total').text == '12'"


def run_shop(root, name, then=TOTAL, script=SCRIPT, **settings):
    cases = [
        case(when=ADD, then=then, title="Strong"),
        case(when=ADD, then="time.sleep(1)", title=HOSTILE),
        case(when=ADD, then="time.sleep(1); el('invented-name')", title="Broken"),
    ]
    files = {"index.html": PAGE, "app.js": script}
    project = write_project(
        root / f".{name}" / "shop",
        {"1": cases},
        files,
        description=f"When I act and check, add raises the total. {HOSTILE}",
    )
    usual = {"mutation_operators": "arithmetic,numeric_literal,dom_update", "coverage_method": "cdp", "workers": 1}
    evaluate(project, output=root / name, offline=True, runner_timeout=200, **usual | settings)
    return root / name


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return run_shop(tmp_path_factory.mktemp("runs"), "base")


@pytest.fixture(scope="session")
def weakened(base):
    shutil.copytree(base, base.parent / "weakened")  # so that only the changed test runs
    return run_shop(base.parent, "weakened", then="el('total').text", resume=True)


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver
