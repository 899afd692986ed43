"""Measures coverage with Istanbul, which Node.js finds from the working folder."""

import json
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sandbox.protocol import Report, Watch
from sandbox.source.rewriting import rewritten
from sandbox.source.scripts import ApplicationSource, Script
from scoring.model.coverage import CoverageMap, CoverageMethod, Unit

INSTRUMENT = Path(__file__).with_name("instrument.cjs")


class IstanbulError(Exception):
    pass


def has_istanbul() -> bool:
    try:
        return shutil.which("node") is not None and _instrumented([]) == []
    except IstanbulError:
        return False


class Istanbul:
    def __init__(self, source: ApplicationSource, scripts: Sequence[Script]) -> None:
        files: dict[str, list[Unit]] = defaultdict(list)
        self._places = []
        codes = {}
        # Bytes that are not UTF-8 go through Node.js as they are, for the browser to decode as it would have.
        texts = [script.code.decode(errors="surrogateescape") for script in scripts]
        for script, (code, units) in zip(scripts, _instrumented(texts), strict=True):
            self._places.append((script.file, len(files[script.file])))
            files[script.file] += [unit._replace(line=script.start[0] + unit.line) for unit in units]
            codes[script] = code.encode(errors="surrogateescape")
        self.map = CoverageMap(method=CoverageMethod.ISTANBUL, files={f: tuple(units) for f, units in files.items()})
        self.watch = rewritten(source, codes, {}) | Watch(counters=True)

    def covered(self, report: Report) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        for script, counters in report.get("counters", {}).items():
            file, first = self._places[int(script)]
            found[file] |= {first + counter for counter in counters}
        return found


def _instrumented(texts: list[str]) -> list[tuple[str, list[Unit]]]:
    done = subprocess.run(["node", INSTRUMENT], input=json.dumps(texts).encode(), capture_output=True, check=False)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        errors = [line for line in lines if "Error" in line]
        raise IstanbulError(errors[0] if errors else "Node.js failed.")
    return [(found["code"], [Unit(*unit) for unit in found["units"]]) for found in json.loads(done.stdout)]
