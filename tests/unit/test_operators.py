"""Finding and sampling mutants."""

from collections import Counter

import pytest

from sandbox.applications.files import read_application
from sandbox.targets.javascript.operators import OPERATORS
from sandbox.targets.sampling import plan_mutants
from scoring.model.mutants import MutationPolicy
from tests.support import write_files

PAGE = {"index.html": '<script src="app.js"></script>'}
BUSY = "".join(f"function f{n}(a) {{ out.value = a > {n} ? 'big' : true }}\n" for n in range(20))


EDITING = tuple(name for name in OPERATORS if name not in ("statement_removal", "condition"))


def plans(folders, operators=EDITING, most=None, per_project=None, seed=0):
    policy = MutationPolicy(operators=operators, most=most, most_per_project=per_project, seed=seed)
    return plan_mutants({folder.name: read_application(folder) for folder in folders}, policy)


def plan(folder, files, **policy):
    return plans([write_files(folder, PAGE | files)], **policy)[folder.name]


def mutated(folder, files, **policy):
    """Each mutant's file, with the edit made as a user would make it."""
    edits = [(m, (folder / m.file).read_bytes()) for m in plan(folder, files, **policy).mutants]
    return [(content[: m.start] + m.replacement.encode() + content[m.end :]).decode() for m, content in edits]


@pytest.mark.parametrize(
    ("name", "before", "after"), [(name, *example) for name, op in OPERATORS.items() for example in op.examples.items()]
)
def test_each_operators_examples(name, before, after, tmp_path):
    assert sorted(mutated(tmp_path, {"app.js": before}, operators=(name,))) == after.split("\n")


@pytest.mark.parametrize(
    "code",
    [
        "// a > 1\n/* 'b' + 2 */",
        "console.log('total', a + 1)",
        "'use strict'",
        "import a from './a.js'; export * from './b.js'; import('./c.js')",
        "x = {'key': y, 1: z}; class A { 'm'() {} }",
        "x = tag`a`; y = /a>1/",
        "x = document.querySelector('.a')",
        "a.onclick = () => {}",
        "x = list.appendChild(row)",
        "x = a-+b",
    ],
)
def test_what_is_left_alone(code, tmp_path):
    assert mutated(tmp_path, {"app.js": code}) == []


def test_inline_scripts_and_handlers_have_byte_offsets(tmp_path):
    page = (
        """é<b onclick="x = a &lt; b" onblur=y=''></b><script>z = true</script><script type="text/plain">1</script>"""
    )
    assert mutated(tmp_path, {"index.html": page}) == [
        page.replace("&lt;", "<="),
        page.replace("true", "false"),
    ]


def test_a_replacement_cannot_break_out_of_its_attribute(tmp_path):
    page = '<b onclick="x = &quot;a&quot;"></b>'
    assert mutated(tmp_path, {"index.html": page}) == ['<b onclick="x = &#34;&#34;"></b>']


def test_other_peoples_code_and_dead_files_are_named_and_left(tmp_path):
    files = {
        "vendor/a.js": "x = 1",
        "lib.min.js": "x = 1",
        "banner.js": "/*! lib v1 */ x = 1",
        "packed.js": "x=1;" * 400,
        "broken.js": "x = 1 }{",
        "server.js": "x = 1",
        "worker.js": "x = 1",
    }
    found = plan(tmp_path, files | {"app.js": "// packed.js banner.js broken.js new Worker('worker.js')"})
    assert found.mutants == ()
    assert found.files_left_alone.keys() == files.keys()


def test_source_that_suggests_equivalence(tmp_path):
    found = plan(tmp_path, {"app.js": "t = setTimeout(f, 500); m = a > b ? a : b; n = a > c"})
    assert [bool(mutant.suspected_equivalent) for mutant in found.mutants] == [True, True, False]


def test_an_edit_elsewhere_changes_neither_ids_nor_the_sample(tmp_path):
    before = plan(tmp_path, {"app.js": BUSY}, per_project=12)
    after = plan(tmp_path, {"app.js": "// new\n\nlet unused;\n" + BUSY}, per_project=12)
    assert [m.mutant_id for m in before.mutants] == [m.mutant_id for m in after.mutants]
    assert [m.line + 3 for m in before.mutants] == [m.line for m in after.mutants]


def test_a_cap_takes_a_seeded_sample_across_projects_operators_and_lines(tmp_path):
    folders = [write_files(tmp_path / name, PAGE | {"app.js": BUSY}) for name in "ab"]
    capped = plans(folders, most=20)

    assert [set(Counter(m.operator for m in found.mutants).values()) for found in capped.values()] == [{2}, {2}]
    assert max(mutant.line for mutant in capped["a"].mutants) > 10
    assert capped == plans(folders, most=20) != plans(folders, most=20, seed=1)
    assert set(capped["a"].mutants) < set(plans(folders, most=40)["a"].mutants)
