"""e2eval tells you whether your end-to-end tests are any good. These names are its whole public API."""

from e2eval import own_packages  # noqa: F401
from e2eval.api import evaluate
from e2eval.errors import InputError
from e2eval.inputs.evaluation import load_evaluation
from scoring.report.evaluation import Evaluation

__all__ = ["Evaluation", "InputError", "evaluate", "load_evaluation"]
