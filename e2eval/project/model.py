"""Works out from the settings which model judges, with which prompts and at which prices."""

import os
import re
from typing import TYPE_CHECKING

from actors.log.events import ModelConditions
from actors.model.dialect import REASONING_MODELS
from actors.prompts.messages import PROMPTS
from e2eval.errors import InputError
from e2eval.files.text import read_text
from e2eval.settings import URL, Settings
from scoring.model.agents import Judge

if TYPE_CHECKING:
    from actors.model.prices import Tariff


def model_conditions(settings: Settings) -> ModelConditions | None:
    if settings.judge is not Judge.MODEL:
        return None
    base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or None
    if base_url and not re.fullmatch(URL, base_url):
        raise InputError("OPENAI_BASE_URL must look like http://127.0.0.1:8080/v1, with no password or query in it.")
    if not base_url and not os.environ.get("OPENAI_API_KEY"):
        raise InputError(
            "OPENAI_API_KEY is not set. Set it, give --base-url for a local server, or go without a model."
        )
    if settings.max_cost is not None and tariff_of(settings).cost(1, 1) is None:
        raise InputError(
            f"--max-cost needs the price of {settings.model}. Give --prices, or cap --max-model-tokens instead."
        )
    usual_effort = "low" if REASONING_MODELS.match(settings.model) else None
    return ModelConditions(
        name=settings.model,
        base_url=base_url.rstrip("/") if base_url else None,
        max_output_tokens=settings.max_output_tokens,
        reasoning_effort=settings.reasoning_effort or usual_effort,
        prompts=own_prompts(settings),
    )


def own_prompts(settings: Settings) -> dict[str, str]:
    if settings.prompts is None:
        return {}
    if not settings.prompts.is_dir():
        raise InputError(f"--prompts {settings.prompts}: no such folder. Correct the path.")
    ours = sorted(file.name for file in PROMPTS.glob("*.md"))
    found = sorted(settings.prompts.glob("*.md"))
    cure = f"--prompts takes a folder with one or more of {', '.join(ours)}."
    if not found:
        raise InputError(f"{settings.prompts}: {cure}")
    if strays := [file for file in found if file.name not in ours]:
        raise InputError(f"{strays[0]}: {cure}")
    return {file.stem: "\n".join(read_text(file).splitlines()) for file in found}


def tariff_of(settings: Settings) -> "Tariff":
    from actors.model.prices import Prices, Tariff

    prices = None
    if settings.prices:
        prices = Prices(*map(float, settings.prices.split(",")))
    return Tariff(settings.model, prices)
