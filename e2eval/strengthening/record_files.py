"""Writes patched tests back into E2EDev's JSON."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from e2eval.files.text import read_text
from e2eval.inputs.records import FEATURE_FILE, STEPS_FILE
from scoring.model.inventory import Test


def with_records(file: Path, tests: Sequence[Test]) -> bytes:
    """Returns the file with the tests written into it, in UTF-8. All else stays, and so does its indentation."""
    text = read_text(file)
    content = json.loads(text)
    suites = {requirement_id.strip(): suite for requirement_id, suite in content["finegrained_rewith_test"].items()}
    for test in tests:
        cases: list[dict[str, Any]] = suites[test.requirement_id]["test_cases"]
        number = int(test.test_id)
        if number > len(cases):
            cases.append({"test_case": [""]})
        case = cases[min(number, len(cases)) - 1]
        files = test.project.files
        gherkin = case["test_case"]
        if isinstance(gherkin, list):
            case["test_case"] = [files[FEATURE_FILE], *gherkin[1:]]
        else:
            case["test_case"] = files[FEATURE_FILE]
        case["step_code"] = files[STEPS_FILE]
    indent = re.search(r"\n([ \t]+)", text)
    written = json.dumps(content, indent=indent[1] if indent else None, ensure_ascii=text.isascii())
    line_ending = "\r\n" if "\r\n" in text else "\n"
    trailing_space = text[len(text.rstrip()) :]
    return (written.replace("\n", line_ending) + trailing_space).encode(errors="backslashreplace")
