"""A patch is right for a file of any name and encoding, both as a file and as a diff for the real tools."""

import subprocess

import pytest

from e2eval.reports.patches import diff_file
from scoring.analysis.steps.modules import parse_module
from scoring.model.values import Place
from scoring.strengthening.changes import Change, ChangeKind, Splice
from scoring.strengthening.encodings import LOSSLESS, patched_bytes
from scoring.strengthening.reading.style import Style

TOOLS = [("patch", "-p1", "--batch"), ("git", "apply")]


def change_of(*splices):
    return Change(ChangeKind.ASSERTION, Place(file=splices[0].file, line=1), splices, "", ())


def applied(tool, folder, contents, patched):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    subprocess.run(tool, input=diff_file([([], patched.diff())], []), cwd=folder, check=True, capture_output=True)
    return {name: (folder / name).read_bytes() for name in contents}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_diff_applies_whatever_the_files_are_called(tool, tmp_path):
    names = ["my steps/add to  cart.py", 'the "best" one.py', "it's.py", "шаги.py", "größe 2.py", "a\\b.py", 'a\t"é.py']
    contents = dict.fromkeys(names, b"first = 1\nlast = 3")
    patched = patched_bytes(contents, [change_of(Splice(name, 2, 2, ("second = 2",))) for name in names])
    assert applied(tool, tmp_path, contents, patched) == dict.fromkeys(names, b"first = 1\nsecond = 2\nlast = 3")


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("top", "encoding", "ending", "word"),
    [
        ("# coding: cp1251", "cp1251", "\n", "Итого"),
        ("# -*- coding: koi8-r -*- кодировка", "koi8-r", "\r\n", "Итого"),
        ("#!/usr/bin/env python\n# vim: set fileencoding=shift_jis :", "shift_jis", "\n", "合計表"),
        ("# coding=latin-1", "latin-1", "\r\n", "Größe"),
        ("# Größe", "utf-8-sig", "\r\n", "Größe"),
        ("", "utf-8", "\n", "Größe"),
    ],
)
def test_step_code_is_patched_in_its_own_encoding(tool, top, encoding, ending, word, tmp_path):
    before = f"{top}\nold = '{word}'\n".replace("\n", ending)
    contents = {"steps.py": before.encode(encoding), "a.feature": b"# coding: cp1251\n"}
    new_code = Splice("steps.py", 9, 9, (f"new = '{word}'", "sign = '✓'"))
    patched = patched_bytes(contents, [change_of(new_code, Splice("a.feature", 2, 2, (word,)))])
    files = {name: text.encode(errors=LOSSLESS) for name, text in patched.files.items()}
    names = {}
    exec(compile(files["steps.py"], "steps.py", "exec"), names)

    assert (names["old"], names["new"], names["sign"]) == (word, word, "✓")
    assert files["steps.py"].startswith(f"{before}new = '{word}'{ending}".encode(encoding))
    assert files["a.feature"].decode().endswith(f"{word}\n")
    assert applied(tool, tmp_path, contents, patched) == files


def test_a_first_import_goes_below_the_declared_encoding():
    module = parse_module("steps.py", "#!/usr/bin/python\n# coding: cp1251\n@then('x')\ndef check(context): ...\n")
    style = Style(module, [module])
    style.name("selenium.webdriver.common.by.By")
    assert [splice.start for splice in style.imports] == [3]
