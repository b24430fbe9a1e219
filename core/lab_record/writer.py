"""Assembles a lab record from its settings and runs, and writes it."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path

from assoclab.core.analysis.comparison import list_changed_options
from assoclab.core.errors import DataError
from assoclab.core.explain.document import Heading, Paragraph, Table, Text, make_bold, make_note
from assoclab.core.explain.printing import PrintBackend, check_printout_path, write_printout
from assoclab.core.explain.printout import Comment, FieldRow, NumberedList, PrintBlock, Printout
from assoclab.core.lab_record.sections import SectionRequest, build_section_blocks
from assoclab.core.lab_record.settings import RecordedRun, RecordSection, RecordSettings, get_data_name
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_list

type SectionCache = dict[tuple[RecordSection, SectionRequest], list[PrintBlock]]
"""The blocks that were built before, so that a preview is quick when only the user's text has changed."""

_MAX_TITLE_PART_LENGTH = 40
_MEASURE_DEFINITIONS = Paragraph(
    "Support = rows with both sides / all rows.\nConfidence = rows with both sides / rows with the premise.\n"
    "Lift = confidence / (rows with the consequent / all rows)."
)


def write_lab_record(
    settings: RecordSettings,
    runs: Sequence[RecordedRun],
    path: Path,
    progress: Progress,
    backend: PrintBackend,
) -> None:
    """Write the record of those `runs` that `settings` selects to `path`, which ends in .pdf or .html."""
    check_printout_path(path)
    write_printout(build_lab_record(settings, runs, progress, backend), path, progress, backend)


def build_lab_record(
    settings: RecordSettings,
    runs: Sequence[RecordedRun],
    progress: Progress,
    backend: PrintBackend,
    cache: SectionCache | None = None,
) -> Printout:
    """Return the record of those `runs` that `settings` selects. Raise DataError if `runs` is empty.

    A section is left out if it has no comment and applies to none of the runs.
    """
    runs, comments = select_runs(settings, runs), dict(settings.comments)
    if not runs:
        raise DataError("There is no result to make a lab record of. Run an associator first.")
    title = " ".join(settings.title.split()) or format_default_title(runs)
    blocks = [Heading(title, 1), *_iter_front_blocks(settings, runs)]
    cache = {} if cache is None else cache
    for section in (section for section in RecordSection if section in settings.sections):
        progress.report_status("Writing the lab record")
        body = list(_iter_section_blocks(section, settings, runs, progress, backend, cache))
        if body and section is RecordSection.CALCULATIONS:
            body.insert(0, _MEASURE_DEFINITIONS)
        body += map(Comment, _split_paragraphs(comments.get(section, "")))
        if body:
            blocks += [Heading(section.heading, 2), *body]
    return Printout(title, [blocks])


def select_runs(settings: RecordSettings, runs: Sequence[RecordedRun]) -> Sequence[RecordedRun]:
    """Return those of `runs` that the record of `settings` has."""
    return [run for index, run in enumerate(runs) if index in settings.run_indices] or runs[-1:]


def format_default_title(runs: Sequence[RecordedRun]) -> str:
    """Return a short title such as "Apriori on contact-lenses"."""

    def format_names(names: list[str], summary: str) -> str:
        names = list(dict.fromkeys(names))
        text = format_list(names) if len(names) <= 2 else summary
        text = " ".join(text.split())
        return text if len(text) <= _MAX_TITLE_PART_LENGTH else f"{text[: _MAX_TITLE_PART_LENGTH - 1]}…"

    associators = format_names([run.result.model.associator.get_short_name() for run in runs], "Associators")
    data_names = format_names([get_data_name(run.result.data) for run in runs], "several data sets")
    return f"{associators} on {data_names}"


def describe_run(run: RecordedRun) -> str:
    """Return one line that tells `run` from the others."""
    name = run.name or run.result.associator.get_short_name()
    return f"{name}: {_format_outcome(run)}, {_format_options(run)}, {get_data_name(run.result.data)}"


def _split_paragraphs(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def _format_run_name(run: RecordedRun, number: int) -> str:
    return f"Run {number}: {run.name or run.result.associator.get_short_name()}"


def _iter_front_blocks(settings: RecordSettings, runs: Sequence[RecordedRun]) -> Iterator[PrintBlock]:
    date = settings.date.strip() or datetime.date.today().isoformat()
    yield FieldRow([("Name", settings.student_name), ("Roll number", settings.roll_number), ("Date", date)])
    if paragraphs := _split_paragraphs(settings.question):
        yield Heading("Question", 2)
        yield from map(Paragraph, paragraphs)
    if len(runs) > 1 or runs[0].name or runs[0].notes:
        rows = [
            (
                (make_bold(_format_run_name(run, number)), f"\n{run.notes}" if run.notes else ""),
                get_data_name(run.result.data),
                _format_options(run),
                _format_outcome(run),
            )
            for number, run in enumerate(runs, 1)
        ]
        yield Heading("Runs", 2)
        yield Table(("Run", "Data", "Options", "Result"), rows, width_percents={0: 32, 1: 18, 2: 36, 3: 14})


def _format_options(run: RecordedRun) -> str:
    return ", ".join(list_changed_options(run.result.associator)) or "default options"


def _format_outcome(run: RecordedRun) -> str:
    return "stopped" if run.result.model.cancelled else run.result.model.outcome


def _list_steps(runs: Sequence[RecordedRun]) -> list[Text]:
    """Return the steps of all `runs`. Those that a run shares with the previous one are not repeated."""
    entries: list[Text] = []
    previous_steps: tuple[str, ...] = ()
    for number, run in enumerate(runs, 1):
        is_continuation = run.steps[: len(previous_steps)] == previous_steps
        steps = run.steps[len(previous_steps) :] if is_continuation else run.steps
        entries += [step if step.endswith(".") else f"{step}." for step in steps]
        label = make_bold(f"Run {number}. " if len(runs) > 1 else "")
        name = run.result.associator.get_short_name()
        entries.append((label, f"Ran {name} with {_format_options(run)}: {_format_outcome(run)}."))
        previous_steps = run.steps
    return entries


def _iter_section_blocks(
    section: RecordSection,
    settings: RecordSettings,
    runs: Sequence[RecordedRun],
    progress: Progress,
    backend: PrintBackend,
    cache: SectionCache,
) -> Iterator[PrintBlock]:
    """Yield the content of `section`, with a heading for each run if there are several."""
    if section is RecordSection.STEPS:
        yield NumberedList(_list_steps(runs))
        return
    has_headings = len(runs) > 1
    if section is RecordSection.DATA and all(run.result.data is runs[0].result.data for run in runs):
        runs, has_headings = runs[:1], False
    for number, run in enumerate(runs, 1):
        request = SectionRequest(
            run.result,
            has_full_output=section is RecordSection.OUTPUT and settings.has_full_output,
            has_rules_table=section is RecordSection.CALCULATIONS
            and RecordSection.RULES in settings.sections,
            rule_sides=(settings.rule_premise, settings.rule_consequent),
        )
        if (section, request) not in cache:
            cache[section, request] = build_section_blocks(section, request, progress, backend)
        blocks = cache[section, request]
        if section is RecordSection.DATA and number > 1 and run.result.data is runs[number - 2].result.data:
            blocks = [make_note(f"The same data as in run {number - 1}.")]
        if blocks and has_headings:
            yield Heading(_format_run_name(run, number))
        yield from blocks
