"""Defines the `e2eval` and `test-evaluator` commands."""

import gc
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NoReturn, TextIO

from cyclopts import App, CycloptsError

from e2eval.commands import (
    calibrate,
    compare,
    demo,
    doctor,
    explain,
    export,
    grade,
    init,
    merge,
    original,
    replay,
    report,
    run,
    serve,
    status,
    strengthen,
    study,
    sweep,
)
from e2eval.commands.base import Exit
from e2eval.errors import CannotWriteError, InputError, plain_errors
from e2eval.reports.wording import printable

COMMANDS: dict[str, Callable[..., Exit]] = {
    "run": run.run_command,
    "demo": demo.demo_command,
    "init": init.init_command,
    "doctor": doctor.doctor_command,
    "strengthen": strengthen.strengthen_command,
    "explain": explain.explain_command,
    "replay": replay.replay_command,
    "compare": compare.compare_command,
    "export": export.export_command,
    "serve": serve.serve_command,
    "status": status.status_command,
    "report": report.report_command,
    "sweep": sweep.sweep_command,
    "grade": grade.grade_command,
    "study": study.study_command,
    "merge": merge.merge_command,
    "calibrate": calibrate.calibrate_command,
}


def _app(name: str, description: str) -> App:
    return App(
        name=name,
        help=description,
        version=lambda: version("e2eval"),
        help_format="plaintext",
        suppress_keyboard_interrupt=False,
    )


e2eval = _app("e2eval", "Tells you whether your end-to-end tests are any good.")
test_evaluator = _app("test-evaluator", "`e2eval run` with the defaults of the original test-evaluator.")
original_calibrate = _app("test-evaluator-calibrate", "`e2eval calibrate --json`, with the original's default files.")
for position, (name, command) in enumerate(COMMANDS.items()):
    e2eval.command(command, name=name, sort_key=position)
e2eval["study"].command(study.prepare_command, name="prepare")
test_evaluator.default(original.original_command)
original_calibrate.default(original.original_calibrate_command)


class _PipeTolerantFile(io.FileIO):
    """Drops what nobody reads any more, so that a closed pipe changes neither the work nor the exit code."""

    has_failed = False

    def write(self, content: Any, /) -> int:
        if self.has_failed:  # else Python's last flush would fail too, and set an exit code of its own
            return len(content)
        try:
            return super().write(content)
        except BrokenPipeError:
            return len(content)
        except OSError:
            self.has_failed = True
            raise


def _tolerant(stream: TextIO, errors: str) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors=errors)
        return stream
    buffer = io.BufferedWriter(_PipeTolerantFile(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, errors, line_buffering=by_line)


def _exit_of(app: App) -> Exit | None:
    """Runs the command and returns its exit code. Python's own for an exception is 1, which means a failed gate."""
    try:
        with plain_errors("the disk"):
            ending: Exit | None = app(exit_on_error=False, print_error=False, result_action="return_value")
            print(end="", flush=True)
            return ending
    except (InputError, CycloptsError) as error:
        ending = Exit.BAD_INPUT
        message = printable(error, 1000)
    except CannotWriteError as error:
        ending = Exit.WORK_PENDING
        message = printable(error, 1000)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BaseException:  # noqa: BLE001, since a library may also exit with a code of its own
        ending = Exit.WORK_PENDING
        message = f"This is a fault of e2eval's own.\n{traceback.format_exc().rstrip()}"
    with suppress(OSError):
        print(f"{app.name[0]}: {message}", file=sys.stderr)
    return ending


def _main(app: App) -> Callable[[], NoReturn]:
    def main() -> NoReturn:
        gc.freeze()  # else each full collection walks all the imported modules again
        gc.set_threshold(20_000, 20)  # a report is millions of small objects, and none is garbage
        sys.stdout = _tolerant(sys.stdout, "replace")
        sys.stderr = _tolerant(sys.stderr, "backslashreplace")
        sys.exit(_exit_of(app))

    return main


main = _main(e2eval)
main_as_test_evaluator = _main(test_evaluator)
main_as_test_evaluator_calibrate = _main(original_calibrate)
