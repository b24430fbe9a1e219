"""The warning about a run that cannot finish, in Python and in commands."""

import io
import math
import sys

import pytest
from helpers.dense_data import make_dense_data
from helpers.oracle import make_basket_data

from assoclab.core import associate
from assoclab.core.associators import slow_runs
from assoclab.core.associators.slow_runs import SlowRunWarning
from assoclab.core.cli import terminal_progress
from assoclab.core.progress import LogMessage, Progress, StatusUpdate
from assoclab.core.text_format import format_rough_count, format_rough_duration


@pytest.mark.parametrize(
    ("scheme", "expected_flags"),
    [
        ("Apriori -T 1 -C 1.9 -D 0.6", ["-M"]),
        ("FPGrowth -T 1 -C 1.9 -D 0.6", ["-M", "-I"]),
        ("AllRules -M 40% -L 1.9", ["-M", "-max-size"]),
    ],
)
def test_warning_offers_settings_that_finish(scheme, expected_flags, monkeypatch):
    monkeypatch.setattr(slow_runs, "WARNING_DELAY_SECONDS", 0)
    data, warnings = make_dense_data(1, 3000, 80, 0.4), []

    def cancel_on_warning(event):
        if isinstance(event, SlowRunWarning):
            warnings.append(event)
            progress.cancel()

    progress = Progress(cancel_on_warning)
    assert associate(data, scheme, progress).model.cancelled
    (warning,) = warnings
    assert isinstance(warning, LogMessage)
    assert not warning.is_routine
    assert "may take" in warning.summary
    assert [setting.flag.split()[0] for setting in warning.settings] == expected_flags
    for setting in warning.settings:
        assert setting.flag in warning.text
        assert not setting.associator.run(data, Progress()).cancelled


def test_advice_survives_a_trial_that_exceeds_a_limit():
    result = associate(make_basket_data([range(16)] * 2), "AllRules -L 2")
    assert not len(result.rules)
    assert result.get_advice()[0].startswith("No rules")


def test_advice_tries_no_support_with_too_many_itemsets():
    result = associate(make_dense_data(1, 3000, 80, 0.4), "Apriori -T 1 -C 1.9 -M 0.99")
    assert all("-M 0.5" not in line for line in result.get_advice())


class _Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream_type", "expected"),
    [
        (io.StringIO, "note\nreport\n"),
        (_Terminal, f"\r[{'#' * 10:20}]  50% Counting\r{' ' * 36}\rnote\n\rListing\r{' ' * 7}\rreport\n"),
    ],
)
def test_progress_is_drawn_only_on_a_terminal_and_erased_before_output(stream_type, expected, monkeypatch):
    monkeypatch.setattr(terminal_progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(terminal_progress, "_REDRAW_INTERVAL_SECONDS", 0)
    stream, writer = stream_type(), terminal_progress.StderrWriter()
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", stream)
    with writer.show_progress():
        for event in StatusUpdate("Counting", 0.5), LogMessage("note"), StatusUpdate("Listing"):
            writer.handle_event(event)
        print("report")
    assert stream.getvalue() == expected


def test_rough_counts_and_durations():
    counts = [format_rough_count(count) for count in (7, 1234, 999_999, 4.46e9, 1.6e17)]
    assert counts == ["about 7", "about 1,200", "about 1 million", "about 4.5 billion", "about 10^17"]
    durations = [format_rough_duration(seconds) for seconds in (0, 41, 61, 11_000, math.inf)]
    assert durations == [
        "about 1 second",
        "about 40 seconds",
        "about 1 minute",
        "about 3 hours",
        "over a month",
    ]
