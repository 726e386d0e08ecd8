"""`thenwhat.shrink` and `thenwhat.probe`, with functions as the test."""

import pickle
import random
import runpy
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import thenwhat

BASES = [["close", "read"], ["open", "open", "close"]]
EVENTS = ["open", "read", "close"]


def contains(steps, base):
    rest = iter(steps)
    return all(step in rest for step in base)


def black_box(steps):
    return any(contains(steps, base) for base in BASES)


def test_the_result_is_a_list_that_knows_what_it_cost():
    seen = []

    def fails(steps):
        seen.append(steps)
        return contains(steps, [17, 600])

    shrunk = thenwhat.shrink(range(1000), fails)
    assert shrunk == [17, 600] and isinstance(shrunk, list)
    assert (shrunk.complete, shrunk.tests) == (True, len(seen)) and len(seen) < 30
    assert pickle.loads(pickle.dumps(shrunk)).positions == [[17, 600]]
    assert thenwhat.shrink(range(50), lambda steps: 7 in steps, algorithm="published").tests == 51


def test_steps_are_any_objects_and_come_back_as_they_went_in():
    steps = [{"n": 1}, [], {"n": 1}, None, 1, 1.0, True, (1,), (True,)]
    for place, wanted in enumerate(steps):
        shrunk = thenwhat.shrink(steps, lambda some, it=wanted: any(step is it for step in some))
        assert shrunk.positions == [[place]] and shrunk[0] is wanted


def test_the_test_may_spoil_its_list():
    def fails(steps):
        shows = 5 in steps
        steps.clear()
        return shows

    assert thenwhat.shrink(range(20), fails) == [5]


def test_all_causes_are_found_and_equal_ones_count_once():
    steps = ["x", "close", "open", "read", "x", "open", "close", "read"]
    shrunk = thenwhat.shrink(steps, black_box, all=True)
    assert (shrunk, shrunk.causes, shrunk.complete) == (BASES[0], BASES, True)


@pytest.mark.parametrize("flaky", [True, False])
def test_a_flaky_failure_is_shrunk(flaky):
    rng, cause = random.Random(1), [3, 200, 777]
    shrunk = thenwhat.shrink(
        range(1000), lambda steps: contains(steps, cause) and rng.random() < 0.7, flaky=flaky
    )
    assert shrunk == cause and 0.4 < shrunk.flaky_rate < 0.95


def test_a_sqlite_script_is_shrunk_on_the_callers_thread():
    example = runpy.run_path(Path(__file__).parent.parent / "examples/sqlite_script.py")
    with closing(sqlite3.connect(":memory:")) as blank:

        def fails(statements):
            with closing(sqlite3.connect(":memory:")) as database:
                blank.backup(database)
                try:
                    database.executescript("\n".join(statements))
                except sqlite3.Error as error:
                    return isinstance(error, sqlite3.IntegrityError)
            return False

        assert thenwhat.shrink(example["script"](0).splitlines(), fails) == example["CAUSE"]


@pytest.mark.parametrize("error", [KeyError("mine"), StopIteration(), KeyboardInterrupt()])
def test_an_exception_comes_back_intact(error):
    def breaks(steps):
        if len(steps) < 3:
            raise error
        return True

    for call in (
        lambda: thenwhat.shrink(range(100), breaks),
        lambda: thenwhat.probe(EVENTS, breaks),
        lambda: thenwhat.probe(EVENTS, black_box, equivalence=breaks),
    ):
        with pytest.raises(type(error)) as raised:
            call()
        assert raised.value is error and raised.traceback[-1].name == "breaks"


def test_a_signal_stops_a_test_that_runs_no_python_code():
    def interrupt(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(TimeoutError):
            thenwhat.shrink(range(50_000), set(range(50_000)).issubset)
    finally:
        signal.signal(signal.SIGALRM, before)


def test_limits_and_errors_of_a_shrink_are_reported():
    with pytest.warns(UserWarning, match="ended early"):
        shrunk = thenwhat.shrink(range(1000), lambda steps: 17 in steps, max_tests=4)
    assert 17 in shrunk and (shrunk.complete, shrunk.tests) == (False, 4)
    with pytest.raises(thenwhat.DataError, match="nothing to shrink"):
        thenwhat.shrink([1, 2], lambda steps: False)
    with pytest.raises(ValueError, match="published"):
        thenwhat.shrink([1, 2], bool, algorithm="quick")
    assert thenwhat.shrink([], lambda steps: True) == []


def test_a_probe_gives_bases_and_a_model():
    probed = thenwhat.probe(EVENTS, black_box, max_length=4)
    assert (probed.bases, probed.complete) == (BASES, True)
    assert probed.model.predict([["close", "x", "read"], ["read", "close"]]) == ["yes", "no"]
    both = thenwhat.probe([1, 2], lambda steps: {1, 2} <= set(steps), form="intersection")
    assert both.bases == [[1], [2]]


def test_each_kind_of_teacher():
    def equivalence(bases):
        return next((["open", *base] for base in BASES if base not in bases), None)

    for teacher in (
        {"examples": [(["open", *base], True) for base in BASES] + [(EVENTS, False)]},
        {"reference": thenwhat.probe(EVENTS, black_box).model},
        {"equivalence": equivalence},
    ):
        probed = thenwhat.probe(EVENTS, black_box, algorithm="learn-star", **teacher)
        assert (probed.bases, probed.equivalence_queries) == (BASES, 3)


def test_false_assumptions_and_errors_of_a_probe_are_reported():
    probed = thenwhat.probe([1, 2], lambda steps: steps[-1:] == [2])
    assert probed.ending == "contradicted" and probed.contradiction[-1] == 1
    with pytest.raises(thenwhat.DataError, match="read the same"):
        thenwhat.probe([1, "1"], bool)
    with pytest.raises(thenwhat.DataError, match="'x', which is not among the events"):
        thenwhat.probe(EVENTS, black_box, equivalence=lambda bases: ["x"])
    with pytest.raises(ValueError, match="there are 0 events"):
        thenwhat.probe([], bool)
