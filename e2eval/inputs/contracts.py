"""`contracts.json` holds each requirement's behaviours. A run writes it, and users may edit it and give it back."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from e2eval.errors import InputError, first_problem
from e2eval.files.text import read_text
from scoring.model.agents import Contract

CONTRACTS_FILE = "contracts.json"
CONTRACTS_FORMAT = 1


class ContractsFile(BaseModel):
    format: int = CONTRACTS_FORMAT
    contracts: dict[str, Contract]
    """This maps each suite's key to its contract."""


def read_contracts(path: Path, suite_keys: set[str]) -> dict[str, Contract]:
    file = path / CONTRACTS_FILE if path.is_dir() else path
    try:
        content = ContractsFile.model_validate_json(read_text(file))
    except ValidationError as error:
        location, problem = first_problem(error)
        place = "".join(f", behaviour {part + 1}" if isinstance(part, int) else f", {part}" for part in location)
        raise InputError(f"{file}{place}: {problem}. Keep the shape of a run's {CONTRACTS_FILE}.") from error
    if content.format > CONTRACTS_FORMAT:
        raise InputError(f"{file}: a later e2eval wrote it (format {content.format}). Upgrade to read it.")
    if not suite_keys & content.contracts.keys():
        raise InputError(f"{file}: it has none of the selected requirements, such as {min(suite_keys)}. Give another.")
    for key, contract in content.contracts.items():
        if len({behavior.behavior_id for behavior in contract}) < len(contract):
            raise InputError(f"{file}, {key}: two behaviours share a behavior_id. Give each its own.")
    return {key: contract for key, contract in content.contracts.items() if key in suite_keys}
