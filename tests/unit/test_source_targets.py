"""Finding and switching mutants in a project's own sources, with no browser."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sandbox.source.project import OwnFile, OwnProject
from sandbox.source.scripts import ApplicationSource
from sandbox.targets import SOURCE_TARGETS
from sandbox.targets.base import Material
from sandbox.targets.python_sources.operators import OPERATORS as PYTHON_OPERATORS
from sandbox.targets.script_sources.operators import OWN as SCRIPT_OPERATORS
from sandbox.worker.server_probes import ServerProbes
from scoring.model.sources import ProjectSources, SourcePolicy
from scoring.model.survey import survey_of
from tests.support import write_files

DJANGO = Path(__file__).parents[2] / ".venv/django/bin/python"
TARGET_OF = {"py": "python", "j2": "jinja", "html": "django"}


def target_of(path):
    return SOURCE_TARGETS[TARGET_OF.get(path.rpartition(".")[2], "scripts")]


def mutants_of(path, code, *, is_confined=True):
    policy = SourcePolicy(build_command=None, is_confined=is_confined, may_reach=(), test_folders=())
    sources = ProjectSources(policy=policy)
    material = Material(
        None, ApplicationSource({}, [], {}, is_served=True), None, survey_of(sources, sources, [], None)
    )
    found = target_of(path).candidates_in(OwnFile(path, code.encode()), material)
    return list(filter(None, (candidate.make() for candidate in found)))


def edited(code, mutant):
    content = code.encode()
    return (content[: mutant.start] + mutant.replacement.encode() + content[mutant.end :]).decode()


def examples(operators):
    return [(operator.name, *example) for operator in operators for example in operator.examples.items()]


def in_a_function(code):
    return "async def view():\n" + "".join(f"    {line}\n" for line in code.split("\n"))


@pytest.mark.parametrize(("name", "before", "after"), examples(PYTHON_OPERATORS))
def test_each_python_operators_examples(name, before, after):
    code = in_a_function(before)
    found = sorted(edited(code, mutant) for mutant in mutants_of("app.py", code) if mutant.operator == name)
    expected = [after] if "\n" in before else after.split("\n")
    assert found == [in_a_function(line) for line in expected]


@pytest.mark.parametrize(("name", "before", "after"), examples(SCRIPT_OPERATORS))
def test_each_script_operators_examples(name, before, after):
    code = f"async function view() {{ {before} }}"
    found = [edited(code, mutant) for mutant in mutants_of("app.tsx", code) if mutant.operator == name]
    assert found == [code.replace(before, after)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("app.py", 'app = Flask("shop")\napp.config["A"] = 1\nSECRET_KEY = "a"\nPORT = 80'),
        ("app.py", '@app.route("/a", methods=["GET"])\ndef view(n: "int" = 3):\n    """Says a > 1."""'),
        ("app.py", 'def view():\n    app.logger.info("a %s", n + 1)\n    return render_template("a.html", a=row["a"])'),
        ("app.py", 'def factory():\n    app = Flask("a")\n    app.register_blueprint(shop, url_prefix="/")'),
        ("app.py", 'if __name__ == "__main__":\n    def run():\n        app.run(debug=True)'),
        ("app.ts", 'type A = "a" | 1; enum B { C = 2 }; function f(a: 3) { return g<"d">(a as "e") }'),
        ("app.ts", 'app.get("/a", show); app.listen(80); export const dynamic = "force-dynamic"'),
        ("app.js", "function f(req, res, next) { res.json(rows); next(); return process.env.MODE === 'test' }"),
        ("app.js", "const names = (all) => all.filter(Boolean)"),
        ("App.vue", "<template>{{ a > 1 }}</template><script setup>const p = defineProps({a: {default: 1}})</script>"),
        ("App.svelte", "<script>let a = $state(b); $effect(show); $: c = a;</script>"),
        ("page.j2", "{# {{ a }} #}{% raw %}{{ b }}{% endraw %}{% trans %}{{ c }}{% endtrans %}{{ url_for('d') }}"),
    ],
)
def test_what_is_left_alone(path, code):
    assert mutants_of(path, code) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("app.py", "def tidy(name):\n    if name != 'kept':\n        os.remove(name)\n"),
        ("app.py", "def convert(size):\n    subprocess.run(['convert', str(size * 2)])\n"),
        ("app.js", "function tidy(name) { if (name !== 'kept') fs.rmSync(name) }"),
        ("app.js", "function tidy(all) { all.filter((name) => name.endsWith('.tmp')).forEach(unlinkSync) }"),
        ("app.js", "const UPLOADS = 'uploads'; function tidy() { fs.rmSync(UPLOADS) }"),
        ("app.py", "def tidy(names):\n    list(map(os.remove, filter(lambda name: name != 'kept', names)))\n"),
    ],
)
def test_code_that_deletes_files_or_starts_programs_is_mutated_only_when_confined(path, code):
    assert mutants_of(path, code)
    assert mutants_of(path, code, is_confined=False) == []


def test_tests_settings_migrations_libraries_and_built_files_are_no_sources(tmp_path):
    own = ["shop/views.py", "src/features/cart.ts", "src/settings/Page.tsx", "shop/templates/cart.html"]
    others = [
        *("features/steps/cart.py", "tests/test_cart.py", "shop/tests.py", "src/cart.test.ts", "src/types.d.ts"),
        *("shop/settings.py", "shop/settings/local.py", "vite.config.ts", "shop/migrations/0001.py"),
        *("dist/cart.js", ".next/page.js", "vendor/chart.js", "static/chart.min.js", "static/index.html"),
    ]
    files = dict.fromkeys([*own, *others], "x = 1") | {"pages.py": "import selenium", "manage.py": "import django"}
    files |= {"src/features/cart.ts": "/** @license Apache-2.0 */", "src/chart.js": "/** @license Chart v4.1.0 */"}
    project = OwnProject(write_files(tmp_path, files), ["features"])
    owned = [path for path in project.files if any(target.owns(path, project) for target in SOURCE_TARGETS.values())]
    assert owned == sorted(own)


PYTHON = '''"""Prices, café style."""
from __future__ import annotations
RATES = {"tea": 2, "cake": 3}
def price(item, count=1):
    """Has a discount."""
    total = RATES.get(item, 0) * count
    if(total > 5 and item != "tea" or count == 9): total -= 1
    elif not total:
        raise ValueError(f"no {item}")
    else:
        total += (count
                  // 2)  # a fee
    notes = [n for n in range(count) if n % 2]; notes.append(total)
    return notes if count < 4 else "many"
'''
CALLS_PYTHON = """
import app
def tried(*arguments):
    try:
        return app.price(*arguments)
    except Exception as error:
        return repr(error)
print([tried(item, count) for item in ("tea", "cake", "jam") for count in (1, 2, 3, 4, 9)])
"""
SCRIPT = """#!/usr/bin/env node
'use strict'
const RATES = { tea: 2 }
function price(item, count) {
  'use strict'
  let // for all items
    total
  total = (RATES[item] ?? 3) * count
  if (total > 5) total-- // a discount
  else if (count === 1) return 'café'
  switch (count) { case 2: total += 1; default: }
  rows: for (const n of [0, 1, 2]) { total = total + n; if (n) break rows }
  return [total, count].filter((n) => n > 2)
}
console.log(JSON.stringify(['tea', 'jam'].map((item) => [1, 2, 3].map((count) => price(item, count)))))
"""
TEMPLATE = (
    "{% for n in rows %}{% if n > 1 and n != 3 or not n %}{{ n }}{% elif n == 3 %}{{name|upper}}{% endif %}{% endfor %}"
)
RENDERS = """
import app
{setup}
print(repr(Template(open("{path}").read()).render({context}({{"rows": range(5), "name": "<é>"}}))))
"""
DJANGO_SETUP = """
from django.conf import settings
settings.configure(TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}])
import django; django.setup()
from django.template import Context, Template
"""
PROGRAMS = {
    "app.py": (PYTHON, [sys.executable, "-Bc", CALLS_PYTHON]),
    "app.js": (SCRIPT, ["node", "app.js"]),
    "page.j2": (
        TEMPLATE + "{{- rows|length * 2 -}}",
        [sys.executable, "-Bc", RENDERS.format(setup="from jinja2 import Template", path="page.j2", context="")],
    ),
    "page.html": (TEMPLATE, [DJANGO, "-Bc", RENDERS.format(setup=DJANGO_SETUP, path="page.html", context="Context")]),
}


@pytest.mark.parametrize("path", PROGRAMS)
def test_a_switch_does_what_the_edit_does_and_counters_change_nothing(path, tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "")
    code, command = PROGRAMS[path]
    target = target_of(path)
    copy = tmp_path / "copy"
    copy.mkdir()
    (copy / "app.py").write_bytes(SOURCE_TARGETS["python"].switched(OwnFile("app.py", b""), {}))
    probes = ServerProbes(tmp_path)

    def output(content, active=None):
        (copy / path).write_bytes(content)
        order = {"active": active, "is_mutated": False, "is_heard": True, "targets": [target.name], "guard": None}
        probes.give(order)
        return subprocess.run(command, cwd=copy, capture_output=True, timeout=60, check=False).stdout

    file = OwnFile(path, code.encode())
    unchanged = output(file.content)
    counted, units = target.counted(file, 0)
    assert unchanged
    assert output(counted) == unchanged
    assert set(probes.report()["on_server"]) >= set(range(1, len(units) + 1))

    mutants = mutants_of(path, code)
    switched = target.switched(file, {mutant.mutant_id: probe for probe, mutant in enumerate(mutants)})
    assert output(switched) == unchanged
    control = probes.report()
    assert control["on_server"] == list(range(len(mutants)))
    changed = 0
    tried = list(enumerate(mutants))[:: 1 if path == "app.py" else 2]  # the others start slowly
    for probe, mutant in tried:
        on_disk = output(edited(code, mutant).encode())
        assert output(switched, probe) == on_disk, json.dumps(dict(mutant))
        assert probe in control["infected_on_server"] or on_disk == unchanged
        changed += on_disk != unchanged
    assert changed > len(tried) / 3


def test_a_route_is_named_with_the_prefix_of_its_router():
    code = b'router = APIRouter(prefix="/notes")\n@router.delete("/{id}")\nasync def remove(id):\n    pass\n'
    _, units = SOURCE_TARGETS["python"].counted(OwnFile("notes.py", code), 0)
    assert [unit.name for unit in units if unit.kind == "function"] == ["remove (DELETE /notes/{id})"]
