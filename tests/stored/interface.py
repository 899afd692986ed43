"""What programs may rely on, as a list of names. `make.py` runs this with a release's own Python."""

import inspect
import json
from importlib.metadata import distribution
from pathlib import Path

import e2eval
from e2eval import cli
from e2eval.dashboard.server import Dashboard
from e2eval.settings import Settings


def arguments(app, words):
    if app.default_command:
        yield words
        for argument in app.assemble_argument_collection():
            if argument.field_info.is_positional_only:
                yield f"{words} argument {argument.index + 1}"
            yield from (f"{words} {name}" for name in argument.names if name.startswith("-"))
    for name in app:
        if not name.startswith("-"):
            yield from arguments(app[name], f"{words} {name}")


def fields(schema, part, path):
    if "$ref" in part:
        yield from fields(schema, schema["$defs"][part["$ref"].rpartition("/")[2]], path)
    for name, inner in part.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from fields(schema, inner, f"{path}.{name}")
    for inner in (part.get("items"), part.get("additionalProperties"), *part.get("anyOf", ())):
        if isinstance(inner, dict):
            yield from fields(schema, inner, path)


def interface():
    found = [f"script {script.name}" for script in distribution("e2eval").entry_points]
    for app in (cli.e2eval, cli.test_evaluator, cli.original_calibrate):
        found += arguments(app, app.name[0])
    found += [f"setting {name}" for name in Settings.model_fields]
    found += [f"e2eval.{name}" for name in e2eval.__all__]
    for function in (e2eval.evaluate, e2eval.load_evaluation):
        for parameter in inspect.signature(function).parameters.values():
            found.append(f"e2eval.{function.__name__}({parameter.name}: {parameter.kind.description})")
    schema = e2eval.Evaluation.model_json_schema()
    found += fields(schema, schema, "Evaluation")
    for route in Dashboard(Path(), Path()).application().routes:
        found += [f"route {method} {route.path}" for method in route.methods]
    return sorted(set(found))


if __name__ == "__main__":
    print(json.dumps(interface(), indent=0))
