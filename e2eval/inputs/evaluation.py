"""Reads an `evaluation.json`."""

from pathlib import Path

from pydantic import ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from scoring.report.evaluation import SCHEMA_VERSION, Evaluation


def load_evaluation(path: str | Path) -> Evaluation:
    """Reads an `evaluation.json`, given the file or its run's folder."""
    file = Path(path, "evaluation.json") if Path(path).is_dir() else Path(path)
    try:
        evaluation = Evaluation.model_validate_json(read_text(file))
    except ValidationError as error:
        location, problem = first_problem(error)
        place = ".".join(map(str, location))
        raise InputError(f"{file}: {place}: {problem}. Give a report that this version of e2eval wrote.") from error
    if evaluation.schema_version > SCHEMA_VERSION:
        raise InputError(f"{file}: a later e2eval wrote it (schema {evaluation.schema_version}). Upgrade to read it.")
    return evaluation
