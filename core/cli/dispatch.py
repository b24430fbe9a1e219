"""Runs one command. A failure is one line on stderr and a non-zero exit status."""

import io
import os
import sys
from collections.abc import Sequence
lazy from importlib.metadata import version

from assoclab.core.cancellation import exit_if_threads_pending
from assoclab.core.cli import list_associator_commands
from assoclab.core.cli.arguments import print_stderr
from assoclab.core.cli.terminal_progress import stderr_writer
from assoclab.core.errors import AssocLabError, OptionError
from assoclab.core.explain.printing import PrintBackend
lazy from assoclab.core.cli.data_commands import run_convert_command, run_info_command
lazy from assoclab.core.cli.datasets_command import run_datasets_command
lazy from assoclab.core.cli.mining_commands import run_associator_command, run_itemsets_command
lazy from assoclab.core.cli.project_commands import run_apply_command, run_record_command
lazy from assoclab.core.cli.worksheets_command import run_worksheets_command
lazy from assoclab.core.formats.os_errors import is_closed_pipe
lazy from assoclab.core.warm_up import compile_all

_EXIT_FAILURE = 1
_EXIT_USAGE_ERROR = 2
_EXIT_INTERRUPTED = 130


def run_command(argv: Sequence[str], backend: PrintBackend) -> int:
    """Run the command in `argv`, and return the exit status."""
    if sys.stdout is None:
        return _report_failure("Cannot write: the standard output is closed.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
        if not sys.stdout.isatty():
            # Redirected output has the same bytes on every system.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with stderr_writer.show_progress():
            _dispatch_command(argv[0].lower(), argv[1:], backend)
        sys.stdout.flush()
    except AssocLabError as error:
        return _report_failure(
            str(error), _EXIT_USAGE_ERROR if isinstance(error, OptionError) else _EXIT_FAILURE
        )
    except MemoryError:
        return _report_failure("There is not enough memory for this. Close other programs, or ask for less.")
    except KeyboardInterrupt:
        return exit_if_threads_pending(_report_failure("Stopped.", _EXIT_INTERRUPTED))
    except OSError as error:
        has_reader_exited = is_closed_pipe(error, sys.stdout.fileno())
        # Discard the rest of stdout's buffer, or Python would report the same error when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0 if has_reader_exited else _report_failure(f"Cannot write: {error.strerror}.")
    return 0


def _dispatch_command(command: str, arguments: Sequence[str], backend: PrintBackend) -> None:
    match command:
        case "--version":
            print(f"AssocLab {version('assoclab')}")
        case "prepare" if not arguments:
            compile_all()
            print("The engine is compiled and ready.")
        case "-h" | "--help" | "prepare":
            print(_format_usage())
        case "itemsets":
            run_itemsets_command(arguments)
        case "record":
            run_record_command(arguments, backend)
        case "apply":
            run_apply_command(arguments)
        case "worksheets":
            run_worksheets_command(arguments, backend)
        case "datasets":
            run_datasets_command(arguments)
        case "info":
            run_info_command(arguments)
        case "convert":
            run_convert_command(arguments)
        case _:
            run_associator_command(command, arguments)


def _format_usage() -> str:
    first_associator, *other_associators = (f"{name} FILE [FLAGS]" for name in list_associator_commands())
    descriptions = {
        "[FILE]": "open the window",
        first_associator: "print WEKA's report; takes WEKA's flags",
        **dict.fromkeys(other_associators, ""),
        "itemsets FILE --min-count N": "list frequent, closed, maximal or non-derivable itemsets",
        "info FILE": "describe the attributes",
        "convert FILE OUT": "save as ARFF, CSV or baskets",
        "record PROJECT OUT": "write a project's lab record, as PDF or HTML",
        "apply PROJECT FILE OUT": "repeat a project's steps and runs on another file",
        "worksheets OUT": "write exercises with answer keys, as PDF or HTML",
        "datasets [--download]": "list the first screen's data sets, or download WEKA's",
        "prepare": "compile the engine now, and not on the first large run",
    }
    lines = (
        f"assoclab {synopsis:27} {description}".rstrip() for synopsis, description in descriptions.items()
    )
    return "usage: " + "\n       ".join(lines) + "\n\n`assoclab COMMAND --help` lists a command's options."


def _report_failure(message: str, exit_status: int = _EXIT_FAILURE) -> int:
    """Print `message` as one line on stderr, and return `exit_status`."""
    print_stderr(f"assoclab: {' '.join(message.splitlines())}")
    return exit_status
