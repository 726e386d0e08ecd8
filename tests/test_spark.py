"""thenwhat.spark on separate executor processes, against the answers of one machine."""

import os
import sys
from dataclasses import replace

import pandas as pd
import pytest

import thenwhat

COLUMNS = {"case": "case_id", "event": "event", "time": "time", "label": "outcome"}


@pytest.fixture(scope="module")
def session(request):
    if not request.config.getoption("--spark"):
        pytest.skip("needs --spark")
    import pyspark
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    session = builder.config("spark.ui.enabled", "false").getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def spark(session):
    import thenwhat.spark

    return thenwhat.spark


@pytest.fixture(scope="module")
def table(orders):
    return pd.read_csv(orders, parse_dates=["time"])


@pytest.fixture(scope="module")
def frame(session, table):
    return session.createDataFrame(table)


@pytest.mark.parametrize(
    ("shards", "query"), [(2, {}), (5, {"redundant": True}), (3, {"within": "1d", "k": 4})]
)
def test_top_is_exact(spark, frame, table, shards, query):
    expected = thenwhat.top(table, target="complaint", **query, **COLUMNS)
    found = spark.top(frame, target="complaint", shards=shards, **query, **COLUMNS)
    assert found.proved and found.patterns == expected.patterns


def test_top_is_exact_on_skewed_and_empty_shards(spark, session):
    cases = [list("ab" * 20_000), list("ba"), list("abc"), list("cab"), list("bca"), ["c"], []]
    labels = ["y", "n", "y", "y", "n", "n", "n"]
    rows = list(zip(range(7), cases, labels, strict=True))
    frame = session.createDataFrame(rows, "id long, steps array<string>, y string")
    found = spark.top(frame, target="y", shards=12, case="id", sequence="steps", label="y")
    assert found.proved and found.patterns == thenwhat.top(cases, labels, target="y").patterns


def test_deadlines_pass_alike_in_every_shard(spark, frame, table):
    pattern = "deliver > no track within 5d"
    expected = thenwhat.count(table, pattern, **COLUMNS)
    by_label = sorted(expected.by_label, key=lambda row: row["label"])
    assert expected.pending > 0
    assert spark.count(frame, pattern, shards=8, **COLUMNS) == replace(expected, by_label=by_label)


def test_a_model_from_a_sample_is_scored_on_all_the_data(spark, frame, table):
    model = spark.learn(frame, sample_events=6000, shards=3, **COLUMNS)
    assert model.summary["cases"] < 1200 == model.summary["on_all_data"]["cases"]
    assert model.summary["on_all_data"]["accuracy"] == model.evaluate(table).accuracy
    assert "of 1,200 cases" in repr(model)
    expected = model.predict(table).astype(str).itertuples(index=False)
    assert dict(spark.predict(model, frame, shards=3).collect()) == dict(expected)


def test_a_task_that_fails_once_changes_nothing(spark, frame, table, monkeypatch, tmp_path):
    from thenwhat._shards import Shards

    reader, marker = Shards.reader, tmp_path / "failed"

    def unreliable(shards):
        read = reader(shards)

        def read_or_fail(batches):
            cases = read(batches)
            if not marker.exists():
                marker.touch()
                raise OSError("a simulated fault")
            return cases

        return read_or_fail

    monkeypatch.setattr(Shards, "reader", unreliable)
    found = spark.top(frame, target="complaint", shards=3, **COLUMNS)
    assert marker.exists()
    assert found.patterns == thenwhat.top(table, target="complaint", **COLUMNS).patterns


def test_bad_data_in_an_executor_is_a_data_error(spark, frame):
    with pytest.raises(thenwhat.DataError, match="a case needs one label"):
        spark.count(frame, "pay", **COLUMNS | {"label": "event"})
