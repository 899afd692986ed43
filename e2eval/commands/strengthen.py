"""Defines the command `e2eval strengthen`."""

from typing import Annotated, Any

from cyclopts import Parameter

from e2eval.commands.base import Exit, Run, Switch
from e2eval.reports.terminal import print_text
from e2eval.settings import Settings
from e2eval.settings.flags import takes_settings
from e2eval.strengthening import strengthen
from e2eval.strengthening.starts import USUAL_OUTPUT

# All else is as in the run, since the proof compares with that.
OWN_SETTINGS = (
    *("output", "offline", "workers", "quiet", "log_format", "max_cost", "max_model_tokens", "max_time"),
    *("projects", "requirements", "tests", "limit", "allow_remote_app"),
    *("live", "model", "base_url", "prices", "max_output_tokens", "reasoning_effort", "timeout"),
    *("llm_cache", "prompts"),
)


@takes_settings({"output": USUAL_OUTPUT}, without=Settings.model_fields.keys() - OWN_SETTINGS)
def strengthen_command(
    run: Run,
    /,
    *,
    apply: Annotated[Switch, Parameter(help="Also make the changes in your own files.")] = False,
    **flags: Any,
) -> Exit:
    """Write patches for a run's weak tests, and prove that they catch more."""
    done = strengthen(run, flags, apply=apply)
    if not done.is_quiet:
        print_text("strengthen", done=done, apply=apply)
    if done.stop and done.stop.interrupted:
        return Exit.INTERRUPTED
    if done.stop and (apply or done.stop.so_far.run.run_health.outages):
        return Exit.WORK_PENDING
    return Exit.FINISHED
