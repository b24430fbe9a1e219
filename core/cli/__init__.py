"""The commands that need no window. Importing this package is cheap, since every launch does it."""

from collections.abc import Sequence

from assoclab.core.associators.registry import ASSOCIATORS
lazy from assoclab.core.cli.dispatch import run_command
lazy from assoclab.core.explain.printing import PrintBackend
lazy from assoclab.core.option_syntax import normalize_command_arguments

_FIXED_COMMANDS = ("info", "convert", "itemsets", "record", "apply", "worksheets", "datasets", "prepare")
_ASSOCIATOR_PACKAGES = ("weka.associations.", "assoclab.associations.")
_PROGRAM_FLAGS = ("-h", "--help", "--version")


def list_associator_commands() -> list[str]:
    return list(ASSOCIATORS)


def is_command(argv: Sequence[str]) -> bool:
    """Return whether `argv`, which excludes the program's name, is a command and not a file to open."""
    if not argv or not (argv := normalize_command_arguments(argv)):
        return False
    command = argv[0].lower()
    if argv[0] in _PROGRAM_FLAGS or command in _FIXED_COMMANDS:
        return True
    # Any class in WEKA's package is a command, so that an unknown one is reported as such.
    return command.startswith(_ASSOCIATOR_PACKAGES) or command in list_associator_commands()


def main(argv: Sequence[str], backend: PrintBackend | None = None) -> int:
    """Run the command in `argv`, and return the exit status. Without `backend`, it cannot write a PDF."""
    return run_command(normalize_command_arguments(argv), backend or PrintBackend())
