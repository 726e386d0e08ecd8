"""The Python package against the command."""

import csv
import io
import itertools
import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import uuid
from datetime import timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import thenwhat

COLUMNS = {"case": "case_id", "event": "event", "time": "time", "label": "outcome"}
CASES = [["a", "b"], ["b", "a"]] * 30
LABELS = [1, 0] * 30
READERS = {
    "pandas": lambda path: pd.read_csv(path, parse_dates=["time"]),
    "pandas text": lambda path: pd.read_csv(path, dtype=str),
    "pandas categories": lambda path: pd.read_csv(path, dtype={"event": "category"}),
    "polars": lambda path: pl.read_csv(path, try_parse_dates=True),
    "arrow": pyarrow.csv.read_csv,
}


@pytest.mark.parametrize("reader", READERS)
def test_every_kind_of_table_gives_the_rules_of_the_command(cli, orders, orders_model, reader):
    frame = READERS[reader](orders)
    model = thenwhat.learn(frame, **COLUMNS)
    assert model.patterns == thenwhat.load(orders_model).patterns
    predicted = model.predict(frame)
    assert type(predicted) is type(frame)
    expected = csv.DictReader(io.StringIO(cli.run("predict", orders_model, orders).stdout))
    rows = pa.table(predicted).to_pylist()
    assert [{name: str(cell) for name, cell in row.items()} for row in rows] == list(expected)


def test_a_model_pickles_draws_itself_and_opens_in_the_command(cli, orders, tmp_path):
    model = pickle.loads(pickle.dumps(thenwhat.learn(orders)))
    assert repr(model) == cli.run("learn", orders).stdout.rstrip()
    assert "change_address" in model._repr_html_()
    model.save(tmp_path / "model.json")
    assert cli.json("eval", tmp_path / "model.json", orders) == vars(model.evaluate(orders))


def test_labels_and_ids_come_back_in_their_own_type():
    assert thenwhat.learn(CASES, LABELS).predict([["a", "b"], ["b", "a"]]) == [1, 0]
    rows = [(n, e, bool(y)) for n, (c, y) in enumerate(zip(CASES, LABELS, strict=True)) for e in c]
    frame = pd.DataFrame(rows, columns=["id", "step", "won"])
    predicted = thenwhat.learn(frame, case="id", event="step", label="won").predict(frame)
    assert predicted.head(2).to_dict("list") == {"case": [0, 1], "prediction": [True, False]}


def test_labels_beside_a_table_are_matched_by_id():
    frame = pd.DataFrame([(n, e) for n, c in enumerate(CASES) for e in c], columns=["id", "step"])
    labels = pd.Series(LABELS).sample(frac=1, random_state=0)
    assert thenwhat.top(frame, labels, target=1, case="id", event="step")[0].score == 1


@pytest.mark.parametrize("cases", [["a x b", "b x a"], ["axb", "bxa"]])
def test_strings_are_words_or_letters(cases):
    assert thenwhat.top(cases, ["yes", "no"], target="yes")[0].steps == ["a", "b"]


def test_top_agrees_with_scoring_every_pattern():
    rng = random.Random(0)
    cases = [rng.choices("abcd", k=rng.randint(0, 9)) for _ in range(80)]
    labels = rng.choices([True, False], k=80)

    def share(steps, label):
        own = [iter(case) for case, it in zip(cases, labels, strict=True) if it == label]
        return sum(all(step in rest for step in steps) for rest in own) / len(own)

    patterns = [steps for n in (1, 2, 3) for steps in itertools.product("abcd", repeat=n)]
    scores = sorted((share(steps, True) - share(steps, False) for steps in patterns), reverse=True)
    best = thenwhat.top(cases, labels, target=True, k=5, max_length=3, redundant=True)
    assert best.proved
    assert list(best.to_frame()["score"]) == pytest.approx(scores[:5])


def test_count_takes_text_a_list_and_a_timedelta(cli, orders):
    expected = cli.json("count", orders, "--pattern", "pay > ship", "--within", "1d")["matched"]
    assert thenwhat.count(orders, "pay > ship within 1d").matched == expected
    assert thenwhat.count(orders, ["pay", "ship"], within=timedelta(days=1)).matched == expected
    assert thenwhat.count(CASES[:4], "b > a", ids=True).ids == [1, 3]


def test_explain_and_report(cli, orders, orders_model, tmp_path):
    model = thenwhat.load(orders_model)
    assert model.explain(orders, 7).details == cli.json("explain", orders_model, orders, "--id", 7)
    model.report(tmp_path / "page.html", orders)
    assert "change_address" in (tmp_path / "page.html").read_text()


def test_export_gives_the_text_of_the_command(cli, orders_model):
    model = thenwhat.load(orders_model)
    expected = cli.run("export", orders_model, "--to", "sql", "--dialect", "sqlite").stdout
    assert model.export("sql", dialect="sqlite") == expected
    with pytest.raises(thenwhat.ModelError, match='to="sql"'):
        model.export("regex")


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (thenwhat.PatternError, "character 4", lambda: thenwhat.count(CASES, "a >")),
        (thenwhat.DataError, "2 labels for 60 cases", lambda: thenwhat.learn(CASES, [0, 1])),
        (thenwhat.DataError, "no label", lambda: thenwhat.learn(CASES, [None, 1] * 30)),
        (thenwhat.DataError, "'?7", lambda: thenwhat.top(CASES, LABELS, target=7)),
        (thenwhat.ModelError, "not a thenwhat model", lambda: thenwhat.Model.from_json("{}")),
        (FileNotFoundError, "absent.csv", lambda: thenwhat.learn("absent.csv")),
        (TypeError, "lable", lambda: thenwhat.learn(CASES, LABELS, lable="y")),
        (TypeError, "not a list of events", lambda: thenwhat.learn([1, 2], [0, 1])),
    ],
)
def test_errors_are_specific(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_ctrl_c_stops_a_search_while_other_threads_run():
    rng = random.Random(0)
    cases = [rng.choices("abcdefghijklmnop", k=60) for _ in range(1000)]
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        thenwhat.top(cases, rng.choices("xy", k=1000), target="x", max_length=30)


def best_steps(_):
    return thenwhat.top(CASES, LABELS, target=1)[0].steps


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_after_a_fork():
    expected = best_steps(None)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(best_steps, range(4)).get(60) == [expected] * 4


def test_the_package_is_the_command_too(cli, orders):
    words = [sys.executable, "-m", "thenwhat", "learn", orders]
    assert subprocess.check_output(words, text=True) == cli.run("learn", orders).stdout


def test_the_stubs_agree_with_the_native_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "thenwhat._native"], check=True)


def events_frame():
    """Cases 0 to 59, of which the even ones have `a > b` and the label 1."""
    rows = [(id, event, LABELS[id]) for id, case in enumerate(CASES) for event in case]
    return pd.DataFrame(rows, columns=["id", "step", "y"])


def test_labels_line_up_with_their_cases_however_they_are_given():
    frame, named = events_frame(), {"case": "id", "event": "step"}
    lists = frame.groupby("id").step.agg(list)
    by_id = frame.groupby("id").y.first().sample(frac=1, random_state=0)
    shuffled = pd.DataFrame({"steps": lists, "y": by_id}).sample(frac=1, random_state=1)
    for data, labels, reading in [
        (frame, by_id, named),
        (frame, frame.y, named),
        (frame, frame.y.rename("step"), named),
        (frame, None, named | {"label": frame.y}),
        (frame.astype({"id": float}), by_id, named),
        (lists, by_id, {}),
        (lists, by_id.to_dict(), {}),
        (CASES, by_id.to_dict(), {}),
        (shuffled.reset_index(drop=True), shuffled.y.reset_index(drop=True), {"sequence": "steps"}),
        (shuffled.rename_axis(None), by_id, {"sequence": "steps"}),
    ]:
        counted = thenwhat.count(data, "a > b", labels, **reading).by_label
        assert {it["label"]: it["matched"] for it in counted} == {"1": 30, "0": 0}


@pytest.mark.parametrize("dtype", [int, float, "category", "Int64"])
def test_ids_and_labels_come_back_as_they_went_in(tmp_path, dtype):
    frame = events_frame().astype({"id": dtype, "y": dtype}).set_index("id")
    thenwhat.learn(frame, case="id", event="step", label="y").save(tmp_path / "model.json")
    predicted = thenwhat.load(tmp_path / "model.json").predict(frame)
    assert predicted.to_dict("list") == {"case": list(range(60)), "prediction": LABELS}


def test_columns_of_any_type_are_read():
    frame = events_frame().replace({"step": {"a": 7, "b": 8}}).astype({"step": int})
    model = thenwhat.learn(frame.set_axis([0, 1, 2], axis=1), case=0, event=1, label=2)
    frame.loc[len(frame)] = [59, None, 0]
    frame = frame.astype({"step": float}).assign(
        id=[uuid.UUID(int=int(id)) for id in frame.id],
        mixed=[1, "x", 2.5] * 40 + [None],
        bands=pd.cut(frame.index, 3),
    )
    predicted = model.predict(frame, case="id", event="step")
    assert list(predicted.case) == list(frame.id.unique()) and list(predicted.prediction) == LABELS


def test_strings_are_split_at_commas_too():
    model = thenwhat.learn(["view,pay", "pay,view"] * 30, LABELS)
    assert model.predict([["view", "pay"], ["pay", "view"]]) == [1, 0]
