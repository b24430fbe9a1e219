"""`assoclab datasets`."""

from collections.abc import Sequence
from pathlib import Path

from assoclab.core.cli.arguments import BaseParser, create_stderr_progress
from assoclab.core.datasets.catalog import find_missing_entries
from assoclab.core.datasets.directories import get_dataset_directories, get_user_directory, list_dataset_files
from assoclab.core.text_format import format_count, format_list
lazy from assoclab.core.datasets.downloads import download_datasets


def run_datasets_command(arguments: Sequence[str]) -> None:
    parser = BaseParser("datasets", "Lists the data sets of the first screen, or downloads WEKA's.")
    parser.add_argument(
        "directory", metavar="DIRECTORY", nargs="?", type=Path, help="use this one instead of the usual ones"
    )
    parser.add_argument("--download", action="store_true", help="download the data sets that are missing")
    parsed = parser.parse_args(arguments)
    missing_entries = find_missing_entries(parsed.directory)
    if parsed.download and missing_entries:
        target_directory = (parsed.directory or get_user_directory()).absolute()
        download_datasets(missing_entries, target_directory, create_stderr_progress())
        print(f"Downloaded {format_count(len(missing_entries), 'data set')} into {target_directory}")
        return
    for directory in [parsed.directory] if parsed.directory else get_dataset_directories():
        paths = list_dataset_files([directory])
        print(
            f"{directory}: {format_count(len(paths), 'data set')}", *(path.name for path in paths), sep="\n  "
        )
    if missing_entries:
        print(
            f"Missing: {format_list([entry.name for entry in missing_entries])}. To get them, add --download."
        )
    elif parsed.download:
        print("Nothing is missing, so nothing was downloaded.")
