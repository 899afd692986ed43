"""The rules by which genhtml 2.3 and later call a record inconsistent."""

import random
from collections import defaultdict

import pytest

from e2eval.reports.formats.lcov import record_of
from scoring.model.coverage import FileCoverage, Unit


def random_file(seed):
    chance = random.Random(seed)
    kinds = chance.choices(["statement", "branch", "function"], k=20)
    units = [(Unit(kind, chance.randint(1, 10)), chance.choice([0, 0, 1, 3])) for kind in kinds]
    shares = dict.fromkeys(("statement_coverage", "branch_coverage", "function_coverage"))
    return FileCoverage(file_path="app.js", missed_lines=(), units=units, **shares)


@pytest.mark.parametrize("seed", range(10))
def test_lines_branches_and_functions_agree(seed):
    file, rows = random_file(seed), defaultdict(list)
    for row in record_of("app.js", file):
        kind, _, values = row.partition(":")
        rows[kind].append(values.split(","))
    ran = {line: count != "0" for line, count in rows["DA"]}

    assert set(ran) == {str(unit.line) for unit, _ in file.units}
    for line, *_ in rows["BRDA"]:
        assert ran[line] == any(count != "0" for at, _, _, count in rows["BRDA"] if at == line)
    missed_branches = [unit for unit, count in file.units if unit.kind == "branch" and not count]
    assert int(rows["BRF"][0][0]) - int(rows["BRH"][0][0]) == len(missed_branches)
    assert (rows["LF"], rows["LH"]) == ([[str(len(ran))]], [[str(sum(ran.values()))]])
