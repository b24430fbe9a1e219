"""`assoclab record` and `assoclab apply`."""

from collections.abc import Sequence
from pathlib import Path

from assoclab.core.cli.arguments import BaseParser, check_output_path, create_stderr_progress
from assoclab.core.errors import DataError
from assoclab.core.explain.printing import PrintBackend, check_printout_path
from assoclab.core.formats.registry import PROJECT_SUFFIX, format_input_help
from assoclab.core.project.replay import apply_steps
from assoclab.core.project.storage import check_project_path, load_project, write_project
lazy from assoclab.core.lab_record.writer import write_lab_record


def run_record_command(arguments: Sequence[str], backend: PrintBackend) -> None:
    parser = _create_parser("record", "Writes the lab record of a project, with the settings saved in it.")
    parser.add_argument("out", metavar="OUT", type=Path, help="ends in .pdf or .html")
    parsed, progress = parser.parse_args(arguments), create_stderr_progress()
    check_printout_path(parsed.out)
    check_output_path(parsed.out, parsed.project)
    project = load_project(parsed.project, progress)
    if not project.runs:
        raise DataError(f"{parsed.project.name} has no results, so it has no lab record.")
    runs = [run.to_recorded_run() for run in project.runs]
    write_lab_record(project.record_settings, runs, parsed.out, progress, backend)


def run_apply_command(arguments: Sequence[str]) -> None:
    parser = _create_parser("apply", "Repeats a project's import choices, steps and runs on another file.")
    parser.add_argument("file", metavar="FILE", help=format_input_help())
    parser.add_argument("out", metavar="OUT", type=Path, help=f"the new project; ends in {PROJECT_SUFFIX}")
    parsed, progress = parser.parse_args(arguments), create_stderr_progress()
    check_project_path(parsed.out)
    for input_path in (parsed.project, parsed.file):
        check_output_path(parsed.out, input_path)
    project = apply_steps(load_project(parsed.project, progress), parsed.file, progress)
    write_project(project, parsed.out, progress)
    for step in project.steps:
        print(f"{step.sentence}.")
    for run in project.runs:
        print(f"{run.name or run.result.associator.get_short_name()}: {run.result.model.outcome}.")


def _create_parser(command: str, description: str) -> BaseParser:
    parser = BaseParser(command, description)
    parser.add_argument("project", metavar="PROJECT", type=Path, help=f"a {PROJECT_SUFFIX} file")
    return parser
