"""Edge cases of the engine: unusual data shapes, resource limits, threads and interruption."""

import math
import signal
import sys
import threading
import time
import traceback
import tracemalloc

import numpy as np
import pytest
from helpers.oracle import (
    convert_rules_to_tuples,
    find_accepted_rules,
    find_frequent_itemsets,
    make_basket_data,
    make_random_data,
    select_itemsets_of_kind,
)

from assoclab.core import OptionError, associate, count_itemsets, itemsets
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError
from assoclab.core.mining.index import transactions
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import compute_rule_chi_squared
from assoclab.core.mining.search import driver, state
from assoclab.core.progress import Progress

TIMEOUT_SECONDS = 30
# With an empty cache, a run also compiles the kernels.
COMPILATION_TIMEOUT_SECONDS = 300


def make_nominal_attribute(attribute_index, label_count):
    return Attribute(f"a{attribute_index}", "nominal", tuple(map(str, range(label_count))))


def make_high_cardinality_data(row_count, label_counts):
    """Return correlated columns with missing values. Every second one is sparse, with label 0 implicit."""
    rng = np.random.default_rng(row_count)
    latent, columns = rng.integers(0, 10**6, row_count), []
    for attribute_index, label_count in enumerate(label_counts):
        codes = np.where(
            rng.random(row_count) < 0.7, latent % label_count, rng.integers(-1, label_count, row_count)
        )
        attribute = make_nominal_attribute(attribute_index, label_count)
        sparse = Column.from_sparse(attribute, row_count, np.arange(row_count), codes, 0)
        columns.append(sparse if attribute_index % 2 else Column.from_dense(attribute, codes))
    return Dataset("labels", tuple(columns), row_count)


def make_sparse_data(row_count, attribute_count):
    """Return binary columns that each store one value, and have the implicit label 0 in all other rows."""
    columns = (
        Column.from_sparse(make_nominal_attribute(i, 2), row_count, [i], [1], 0)
        for i in range(attribute_count)
    )
    return Dataset("zeros", tuple(columns), row_count)


def assert_itemsets_match_brute_force(data, min_count):
    counts = find_frequent_itemsets(Items.from_dataset(data), min_count)
    for kind in "all", "closed", "maximal":
        actual = itemsets(data, min_count, kind)
        assert [
            (actual.members[i], count) for i, count in enumerate(actual.counts.tolist())
        ] == select_itemsets_of_kind(counts, kind)


def assert_rules_match_brute_force(data, scheme):
    model = associate(data, scheme).model
    query = model.query
    assert (
        convert_rules_to_tuples(model.rules)
        == find_accepted_rules(model.items, model.min_count, query)[: query.limit]
    )
    return model


@pytest.mark.parametrize("row_count", [127, 128, 129, 300])
def test_index_without_bitsets_built_in_small_batches_matches_brute_force(
    row_count, kernel_mode, monkeypatch
):
    for name, value in (
        ("_BITSET_BUDGET_WORDS", 1),
        ("_OCCURRENCES_PER_COMPILED_CALL", 50),
        ("_OCCURRENCES_PER_INTERPRETED_CALL", 7),
    ):
        monkeypatch.setattr(transactions, name, value)
    data = make_high_cardinality_data(row_count, [130, 65, 2, 26])
    assert_itemsets_match_brute_force(data, 1)
    for scheme in "-T 1 -N 400", "-A -N 400":
        assert assert_rules_match_brute_force(data, f"Apriori -M 0 -D 0.01 {scheme}").rules


def test_row_scan_retains_rare_perfect_extension_of_top_ranked_items(compiled_kernels, monkeypatch):
    monkeypatch.setattr(transactions, "_BITSET_BUDGET_WORDS", 1)
    rng = np.random.default_rng(1)
    # Item 50 is in exactly the rows that contain items 0, 1 and 2, so it is their perfect extension.
    baskets = [[*np.flatnonzero(rng.random(3) < 0.6), *rng.integers(100, 300, 2)] for _ in range(1500)]
    assert_itemsets_match_brute_force(
        make_basket_data([[*basket, 50] if {0, 1, 2} <= set(basket) else basket for basket in baskets]), 3
    )


def test_node_with_hundreds_of_candidates_matches_brute_force(kernel_mode):
    rng = np.random.default_rng(2)
    assert_itemsets_match_brute_force(
        make_basket_data([[0, *rng.integers(1, 120, 2)] for _ in range(400)]), 2
    )
    assert_itemsets_match_brute_force(make_basket_data([rng.integers(0, 70, 9) for _ in range(30)]), 2)


def test_all_missing_data_has_no_itemsets_or_rules():
    data = Dataset(
        "empty", tuple(Column.from_dense(make_nominal_attribute(i, 2), [-1] * 5) for i in range(2)), 5
    )
    for kind in "all", "closed", "maximal", "non-derivable":
        assert count_itemsets(data, 1, kind) == []
    for scheme in "Apriori -I", "Apriori -A -I", "FPGrowth":
        assert len(associate(data, scheme).rules) == 0


def test_chi_squared_does_not_overflow_for_a_billion_rows():
    table = np.array([10**9, 5 * 10**8, 4 * 10**8, 3 * 10**8])
    assert compute_rule_chi_squared(*table) == pytest.approx(10**9 / 6)


def test_rules_are_searched_again_when_lower_support_raises_min_count():
    model = assert_rules_match_brute_force(
        make_basket_data(["AZ"] * 5 + ["BZ"] * 15), "Apriori -A -C 0 -N 999 -D 0.25 -M 0.249999999"
    )
    assert [cycle.min_count for cycle in model.cycles[-2:]] == [5, 6]
    assert [cycle.rule_count for cycle in model.cycles[-2:]] == [2, 1]


def test_memory_does_not_grow_with_class_labels_times_items(compiled_kernels):
    data = make_high_cardinality_data(2000, [4000, 400])
    associate(data, "Apriori -A -M 0.002 -D 1")
    tracemalloc.start()
    try:
        assert associate(data, "Apriori -A -M 0.001 -D 1").rules
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("row_count", "attribute_count"), [(10**7, 500), (10**5, 1000)])
def test_index_of_too_many_implicit_zeros_raises_limit_error(row_count, attribute_count):
    data = make_sparse_data(row_count, attribute_count)
    with pytest.raises(LimitError, match="treatZeroAsMissing"):
        count_itemsets(data, 1)
    assert associate(data, "Apriori -Z -M 0 -D 1").model.cycles[-1].itemset_counts == (attribute_count,)


def test_thousands_of_universal_items_are_counted_or_raise_limit_error():
    data = make_basket_data([range(3000)] * 2)
    assert count_itemsets(data, 2)[1499] == math.comb(3000, 1500)
    with pytest.raises(LimitError, match=r"There are at least 10\^903 itemsets"):
        itemsets(data, 2)
    with pytest.raises(LimitError, match="itemsets of 15,000 items"):
        associate(make_basket_data([range(15_000)] * 2))


def test_delta_that_gives_millions_of_cycles_raises_limit_error():
    with pytest.raises(LimitError, match="Raise delta"):
        associate(make_sparse_data(10**7, 2), "FPGrowth -D 2")


@pytest.mark.parametrize("item", [-1, 10**6])
def test_item_index_out_of_range_raises_option_error(item):
    with pytest.raises(OptionError, match="There is no item"):
        associate(make_random_data(1)).rules_about(premise=[item])


def test_threads_share_large_stack_lock_and_respect_memory_limit(compiled_kernels, monkeypatch):
    data = make_random_data(3, 3000, 26)
    expected = count_itemsets(data, 40, "closed")
    monkeypatch.setenv("ASSOCLAB_THREADS", "9")
    # Every thread must now grow its stack, and needs the large-stack lock to do so.
    monkeypatch.setattr(state, "_MAX_INITIAL_ARENA_WORDS", 0)
    monkeypatch.setattr(driver, "MAX_STACK_WORDS", 0)
    assert count_itemsets(data, 40, "closed") == expected
    monkeypatch.setattr(state, "MAX_STACK_WORDS", 100)
    with pytest.raises(LimitError, match="This search needs more than"):
        count_itemsets(data, 40, "closed")


def test_concurrent_runs_give_the_same_report(compiled_kernels):
    data, reports = make_random_data(3, 3000, 24), []
    scheme = "Apriori -N 3000 -T 1 -M 0.02 -D 0.98"
    threads = [
        threading.Thread(target=lambda: reports.append(associate(data, scheme).report()), daemon=True)
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(COMPILATION_TIMEOUT_SECONDS)
    assert reports == [associate(data, scheme).report()] * 2


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs a signal to one thread")
def test_keyboard_interrupt_during_join_stops_worker_threads(compiled_kernels, monkeypatch, request):
    monkeypatch.setenv("ASSOCLAB_THREADS", "2")
    progress, main_thread = Progress(), threading.main_thread()
    index = transactions.TransactionIndex(Items.from_dataset(make_random_data(3, 3000, 26)), 40, progress)
    search = driver.ItemsetSearch(index, 40, state.EMIT_ALL, driver.WorkTracker(progress))
    worker_has_nodes, worker_was_stopped = threading.Event(), threading.Event()
    # A process that was started in the background ignores SIGINT.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous_handler))

    def interrupt_main_thread(nodes):
        if threading.current_thread() is main_thread:
            # Leave some roots for the worker.
            if any(thread.name == "assoclab-search" for thread in threading.enumerate()):
                assert worker_has_nodes.wait(TIMEOUT_SECONDS)
            return
        worker_has_nodes.set()
        wait_until(lambda: is_joining(main_thread))
        signal.pthread_kill(main_thread.ident, signal.SIGINT)
        try:
            # This returns None, so the wait ends only when it raises the main thread's exception.
            wait_until(search.report_progress)
        except KeyboardInterrupt:
            worker_was_stopped.set()
            raise

    with pytest.raises(KeyboardInterrupt):
        search.visit_nodes(lambda: interrupt_main_thread)
    assert worker_was_stopped.wait(TIMEOUT_SECONDS)
    assert progress.cancelled


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"condition was still false after {TIMEOUT_SECONDS} seconds")
        time.sleep(0.01)


def is_joining(thread):
    frames = traceback.walk_stack(sys._current_frames()[thread.ident])
    return any(frame.f_code.co_name == "join" for frame, _ in frames)
