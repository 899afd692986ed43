"""Plants bugs in the servers of `make bench-served`, and says which of the missed ones its reports had pointed at.

Run it after that benchmark, with the same arguments.
"""

import ast
from types import SimpleNamespace

from e2eval import load_evaluation
from e2eval.runners.behave.layout import find_layout
from e2eval.runners.behave.suite import read_suite
from e2eval.settings import Settings
from tests.bench.served import arguments, projects, run_pair

BUGS = [
    ("flask-shop", "app.py", "where customer = ? group", "where ? is not null group"),
    ("flask-shop", "app.py", 'delete from cart where customer = ?", (customer,)', 'delete from cart"'),
    ("flask-shop", "app.py", '.get("password") != "tea"', '.get("password") is None'),
    ("django-library", "library/urls.py", "book.save()", "book.full_clean()"),
    ("django-library", "library/urls.py", "copies__gt=0", "copies__gte=0"),
    ("expenses", "server.mjs", "i.id !== id", "i.id > id"),
    ("expenses", "server.mjs", "Math.round(Number(amount) * 100)", "Math.round(Number(amount)) * 100"),
    ("pets", "service/routes.py", "if not pet.available:", "if pet.available is None:"),
    ("pets", "service/models.py", "cls.name == name", "cls.name != None"),
    ("pets", "service/routes.py", "pet.delete()", "pet.update()"),
]


def lines_around(path, content, line):
    """Returns the lines of the Python function that holds the line, and otherwise that line."""
    if path.endswith(".py"):
        for node in ast.walk(ast.parse(content)):
            if isinstance(node, ast.FunctionDef) and node.lineno <= line <= node.end_lineno:
                return range(node.lineno, node.end_lineno + 1)
    return range(line, line + 1)


def main():
    given = arguments()
    known = projects(given)
    for name, path, before, after in (bug for bug in BUGS if bug[0] in known):
        project = known[name]
        content = (project.folder / path).read_bytes()
        start = content.index(before.encode())
        line = content.count(b"\n", 0, start) + 1
        bug = SimpleNamespace(file=path, start=start, end=start + len(before), replacement=after, response=None)
        tests, _ = read_suite(find_layout(project.folder), Settings(project_name="bench"))
        if not all(run_pair(project, test, bug) for test in tests):
            print(f"{name} {path}:{line}: the suite catches it", flush=True)
            continue
        report = load_evaluation(given.output / name)
        around = lines_around(path, content, line)
        places = [(fix.rule, here.place) for fix in report.fixes for here in fix.occurrences if here.place]
        fixes = {f"{rule}:{at.line_start}" for rule, at in places if at.file_path == path and at.line_start in around}
        mutants = [mutant for mutant in report.mutation_results["bench"] if mutant.file == path]
        survivors = {mutant.line for mutant in mutants if mutant.status == "survived" and mutant.line in around}
        print(f"{name} {path}:{line}: missed. Fixes: {sorted(fixes)}. Survivors: {sorted(survivors)}", flush=True)


if __name__ == "__main__":
    main()
