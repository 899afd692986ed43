"""The `e2eval` and `test-evaluator` commands."""

import gc
import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import NoReturn

from cyclopts import App, CycloptsError

from e2eval.commands import calibrating, comparing, inspecting, running, setting_up, strengthening, studying
from e2eval.commands.base import Exit
from e2eval.errors import CannotWriteError, InputError
from e2eval.reports.wording import printable

COMMANDS: dict[str, Callable[..., Exit]] = {
    "run": running.run_command,
    "demo": running.demo_command,
    "init": setting_up.init_command,
    "doctor": setting_up.doctor_command,
    "strengthen": strengthening.strengthen_command,
    "explain": inspecting.explain_command,
    "replay": inspecting.replay_command,
    "compare": comparing.compare_command,
    "export": comparing.export_command,
    "serve": inspecting.serve_command,
    "status": inspecting.status_command,
    "report": inspecting.report_command,
    "sweep": running.sweep_command,
    "grade": studying.grade_command,
    "study": studying.study_command,
    "merge": studying.merge_command,
    "calibrate": calibrating.calibrate_command,
}


def _app(name: str, description: str) -> App:
    return App(name=name, help=description, version=lambda: version("e2eval"), help_format="plaintext")


e2eval = _app("e2eval", "Tells you whether your end-to-end tests are any good.")
test_evaluator = _app("test-evaluator", "`e2eval run` with the defaults of the original test-evaluator.")
original_calibrate = _app("test-evaluator-calibrate", "`e2eval calibrate --json`, with the original's default files.")
for position, (name, command) in enumerate(COMMANDS.items()):
    e2eval.command(command, name=name, sort_key=position)
e2eval["study"].command(studying.prepare_command, name="prepare")
test_evaluator.default(running.original_command)
original_calibrate.default(calibrating.original_calibrate_command)


def _main(app: App) -> Callable[[], NoReturn]:
    def main() -> NoReturn:
        gc.freeze()  # else each full collection walks all the imported modules again
        gc.set_threshold(20_000, 20)  # a report is millions of small objects, and none is garbage
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            sys.exit(app(exit_on_error=False, print_error=False, result_action="return_value"))
        except (InputError, CycloptsError) as error:
            print(f"{app.name[0]}: {printable(error, 1000)}", file=sys.stderr)
            sys.exit(Exit.BAD_INPUT)
        except CannotWriteError as error:
            print(f"{app.name[0]}: {error}", file=sys.stderr)
            sys.exit(Exit.WORK_PENDING)
        except KeyboardInterrupt:
            sys.exit(Exit.INTERRUPTED)

    return main


main = _main(e2eval)
main_as_test_evaluator = _main(test_evaluator)
main_as_test_evaluator_calibrate = _main(original_calibrate)
