"""`assoclab worksheets`."""

from collections.abc import Sequence
from pathlib import Path

from assoclab.core.cli.arguments import BaseParser
from assoclab.core.explain.printing import PrintBackend, check_printout_path, write_printout
from assoclab.core.practice.generator import WorksheetSettings
from assoclab.core.practice.worksheets import build_worksheets
from assoclab.core.progress import Progress

# The flag, the field of WorksheetSettings and the help text of each setting.
_SETTING_FLAGS = (
    ("--count", "exercise_count", "the number of exercises"),
    ("--seed", "seed", "the same seed gives the same exercises"),
    ("--transactions", "transaction_count", "the transactions in each exercise"),
    ("--items", "item_count", "the different items in each exercise"),
    ("--min-support", "min_support", "a number of transactions such as 2, or a part such as 0.25 or 2/9"),
    ("--min-confidence", "min_confidence", "a percentage, a decimal or a fraction"),
)


def run_worksheets_command(arguments: Sequence[str], backend: PrintBackend) -> None:
    parser = BaseParser("worksheets", "Writes exercises of like difficulty, each with a worked answer key.")
    parser.add_argument("out", metavar="OUT", type=Path, help="ends in .pdf or .html")
    for flag, name, help_text in _SETTING_FLAGS:
        default = getattr(WorksheetSettings, name)
        parser.add_argument(
            flag,
            dest=name,
            type=type(default),
            default=default,
            metavar="N" if isinstance(default, int) else "VALUE",
            help=f"{help_text} (default: %(default)s)",
        )
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--no-keys", dest="has_keys", action="store_false", help="leave out the answer keys")
    group.add_argument("--keys-only", dest="has_exercises", action="store_false", help="write only the keys")
    values = vars(parser.parse_args(arguments))
    check_printout_path(path := values.pop("out"))
    progress = Progress()
    write_printout(build_worksheets(WorksheetSettings(**values), progress), path, progress, backend)
