"""`thenwhat probe`, with real test commands."""

import random
import shlex
from pathlib import Path

import pytest

BASES = [["close", "read file"], ["open", "open", "close"]]
# Exits 0 if its file has all the events of the patterns, under any or all.
BLACK_BOX = """
$0 == "close" {{ closed = 1; twice = twice || opens > 1 }}
$0 == "read file" && closed {{ late = 1 }}
$0 == "open" {{ opens++ }}
END {{ exit !(late {} twice) }}
"""
EITHER, BOTH = (["--", "awk", BLACK_BOX.format(operator)] for operator in ("||", "&&"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("events.txt").write_bytes(b"\xef\xbb\xbfopen\r\nread file\r\n\r\nclose \r\nopen")


def probe(cli, *arguments):
    return cli.json("probe", "--events", "events.txt", *arguments)


def test_a_union_is_learnt_and_saved_for_predict(cli):
    result = probe(cli, "--max-length", 4, "--out", "model.json", *EITHER)
    assert (result["bases"], result["complete"]) == (BASES, True)
    assert "no other base of up to 4 events" in result["proved"]
    Path("new.tsv").write_text("?\topen x open close\n?\topen close open\n")
    rows = cli.run("predict", "model.json", "new.tsv").stdout.splitlines()
    assert [row.split(",")[1] for row in rows] == ["prediction", "yes", "no"]


def test_an_intersection_is_learnt(cli):
    result = probe(cli, "--form", "intersection", *BOTH)
    assert (result["bases"], result["complete"]) == (BASES, True)


def test_each_kind_of_teacher(cli):
    probe(cli, "--out", "model.json", *EITHER)
    Path("runs.csv").write_text(
        "case,event,label\n1,close,crash\n1,read file,crash\n2,open,fine\n"
        + "".join(f"3,{event},crash\n" for event in ["open", "read file", "open", "close"])
    )
    script = """grep -q 'read file' "$1" || { printf 'close\nread file\n'; exit 1; }
        grep -q open "$1" || { printf 'open\nopen\nopen\nclose\n'; exit 1; }"""
    for teacher in (
        ["--examples", "runs.csv", "--target", "crash"],
        ["--reference", "model.json"],
        ["--equivalence", shlex.join(["sh", "-c", script, "sh"])],
    ):
        result = probe(cli, "--algorithm", "learn-star", *teacher, *EITHER)
        assert (result["bases"], result["equivalence_queries"]) == (BASES, 3)


def test_limits_and_false_assumptions_are_reported(cli):
    cut = probe(cli, "--max-tests", 5, *EITHER)
    assert (cut["tests"], cut["complete"], cut["ending"]) == (5, False, "cut_short")
    unsteady = probe(cli, "--", "awk", "END { exit NR % 3 != 0 || NR == 0 }")
    assert (unsteady["complete"], unsteady["ending"]) == (False, "contradicted")
    never = cli.run("probe", "--events", "events.txt", "--", "false")
    assert "No sequence" in never.stdout and "--expect-exit 1" in never.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--equivalence", "sh -c 'echo nonsense; exit 1'"], "not a listed event"),
        (["--equivalence", "sh -c 'exit 9'"], "exit 9"),
        (["--out", "events.txt"], "is an input"),
        (["--max-length", 0], "from 1 to"),
    ],
)
def test_errors_name_the_cause(cli, flags, words):
    assert words in cli.run("probe", "--events", "events.txt", *flags, *EITHER, status=2).stderr


def test_a_damaged_list_of_events_is_read_or_refused(cli):
    rng, original = random.Random(0), Path("events.txt").read_bytes()
    for _ in range(40):
        damaged = bytearray(original)
        for _ in range(3):
            damaged[rng.randrange(len(damaged))] = rng.choice(b"\0\n\r\x1b \xff\xfe\x1f\x8bx")
        Path("events.txt").write_bytes(damaged)
        is_text = damaged.decode(errors="ignore").encode() == damaged
        cli.run("probe", "--events", "events.txt", "--", "false", status=0 if is_text else 2)


def test_a_failure_that_more_events_hide_is_shown_short(cli):
    hidden = "/open/ { c = 0 } /close/ { c = 1 } /read/ && c { bad = 1 } END { exit !bad }"
    done = cli.run("probe", "--events", "events.txt", "--", "awk", hidden)
    assert 'close > "read file"\n' in done.stdout and "no run showed" not in done.stderr
