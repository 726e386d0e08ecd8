"""learn, top, count, predict, eval and explain, through the command."""

import csv
import io
import json
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_lines(path, cases):
    path.write_text("".join(f"{label}\t{' '.join(events)}\n" for label, events in cases))
    return path


@pytest.fixture
def noise(tmp_path):
    """Simulated cases whose labels have nothing to do with their events."""
    rng = random.Random(0)
    cases = [(rng.choice("xxy"), rng.choices("abcdefghijklmnop", k=60)) for _ in range(2000)]
    return write_lines(tmp_path / "noise.tsv", cases)


def test_every_printed_rule_can_be_pasted_into_count(cli, orders):
    learnt = cli.json("learn", orders)
    assert learnt["verdict"] == "found"
    assert learnt["held_out"]["accuracy"] > 0.93
    first, *others, _ = learnt["rules"]
    assert cli.json("count", orders, "--pattern", first["condition"])["matched"] == first["covers"]
    for rule in others:
        assert (
            cli.json("count", orders, "--pattern", rule["condition"])["matched"] >= rule["covers"]
        )


def test_eval_counts_what_predict_gets_right(cli, orders, orders_model):
    truth = {row["case_id"]: row["outcome"] for row in rows(orders.read_text())}
    predicted = rows(cli.run("predict", orders_model, orders).stdout)
    assert [row["case"] for row in predicted] == list(truth)
    right = sum(row["prediction"] == truth[row["case"]] for row in predicted)
    assert cli.json("eval", orders_model, orders)["accuracy"] == pytest.approx(right / len(truth))


def test_nothing_found_saves_a_model_of_the_commonest_label(cli, noise, tmp_path):
    model = tmp_path / "model.json"
    assert "Nothing found" in cli.run("learn", noise, "--out", model).stdout
    unseen = write_lines(tmp_path / "new.tsv", [("y", ["never-seen"]), ("y", [])])
    assert [row["prediction"] for row in rows(cli.run("predict", model, unseen).stdout)] == [
        "x"
    ] * 2


def test_explain_points_at_the_lines_that_filled_each_step(cli, orders, orders_model):
    lines = orders.read_text().splitlines()
    condition = cli.json("learn", orders)["rules"][0]["condition"]
    case = cli.json("count", orders, "--pattern", condition, "--ids")["ids"][0]
    shown = cli.run("explain", orders_model, orders, "--id", case).stdout
    cited = re.findall(r"orders.csv:(\d+) +(\w+)", shown)
    assert cited
    for line, event in cited:
        assert lines[int(line) - 1].startswith(f"{case},{event},")


def test_a_deadline_that_has_not_passed_is_pending(cli, tmp_path):
    table = tmp_path / "events.csv"
    table.write_text(
        "case_id,event,time\nlate,paid,2026-01-01\nlate,shipped,2026-01-05\n"
        "prompt,paid,2026-01-01\nprompt,shipped,2026-01-03\nrecent,paid,2026-01-04\n"
    )
    counted = cli.json("count", table, "--pattern", "paid > no shipped within 2d", "--ids")
    assert (counted["ids"], counted["pending"]) == (["late"], 1)


def test_top_on_noise_says_that_luck_explains_it(cli, noise):
    shown = cli.run("top", noise, "--target", "y", "--max-length", 3).stdout
    assert "None of these patterns is stronger than luck" in shown


def test_a_time_limit_gives_the_best_so_far_and_a_bound(cli, noise):
    best = cli.json("top", noise, "--target", "y", "--max-length", 30, "--time-limit", "200ms")
    assert not best["proved"]
    assert best["score_bound"] >= best["patterns"][0]["score"] > 0


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc")
def test_ctrl_c_gives_the_best_so_far(cli, noise):
    command = [cli.path, "top", noise, "--target", "y", "--max-length", "30", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as search:
        while not catches(search, signal.SIGTERM):
            time.sleep(0.01)
        search.send_signal(signal.SIGINT)
        assert not json.load(search.stdout)["proved"]
    assert search.returncode == 0


def test_cells_that_a_spreadsheet_would_run_stay_text(cli, orders_model, tmp_path):
    table = tmp_path / "events.csv"
    table.write_text("case_id,event,time\n=1+1,pay,2026-01-01\n\x1b[2J,pay,2026-01-01\n")
    ids = [row["case"] for row in rows(cli.run("predict", orders_model, table).stdout)]
    assert ids == ["'=1+1", "\\u{1b}[2J"]


@pytest.mark.parametrize("flag", ["--out", "--report"])
def test_an_input_is_never_overwritten(cli, noise, flag):
    before = noise.read_bytes()
    assert "input" in cli.run("learn", noise, flag, noise, status=2).stderr
    assert noise.read_bytes() == before


@pytest.mark.parametrize("form", ["rules", "scorecard"])
def test_models_of_format_version_1_still_open(cli, orders, form):
    assert cli.json("eval", FIXTURES / f"{form}-version-1.json", orders)["accuracy"] > 0.93


def test_a_model_from_a_newer_release_is_refused(cli, orders, orders_model, tmp_path):
    newer = tmp_path / "newer.json"
    newer.write_text(json.dumps(json.loads(orders_model.read_text()) | {"thenwhat_model": 99}))
    assert "version 99" in cli.run("predict", newer, orders, status=2).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["predict", "eval", "explain"])
def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(cli, orders, orders_model, command):
    words = [cli.path, command, orders_model, orders]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2 and "No space left" in done.stderr
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_order_matters_in_the_receipt_log(cli, shared):
    learnt = cli.json("learn", shared / "data/labelled/receipt.train.tsv.gz")
    assert any((rule["held_out"]["order"] or {}).get("matters") for rule in learnt["rules"])


@pytest.mark.parametrize("outcome", ["Return ER", "Admission IC"])
def test_where_sepsis_cases_were_cut_gives_no_confident_rule(cli, shared, outcome):
    learnt = cli.json("learn", shared / "data/raw/sepsis.csv", "--happens", outcome)
    for rule in learnt["rules"]:
        if rule["label"] == outcome and rule["held_out"]["precision"]:
            assert rule["held_out"]["precision"]["low"] < 0.6


def test_a_model_says_which_of_its_events_the_data_lacks(cli, orders, orders_model, tmp_path):
    renamed = tmp_path / "renamed.csv"
    renamed.write_text(orders.read_text().replace(",ship,", ",Ship,"))
    for command in ("predict", "eval", "watch"):
        assert "lacks" not in cli.run(command, orders_model, orders).stderr
        notes = cli.run(command, orders_model, renamed).stderr
        assert '"ship", which the data lacks, though it has "Ship"' in notes


@pytest.mark.parametrize("labels", [("True", "False", "true", "false"), ("1.0", "0.0", "1", "0")])
def test_a_label_may_be_spelled_as_another_format_does(cli, tmp_path, labels):
    old, new, model = (tmp_path / name for name in ("old.tsv", "new.tsv", "model.json"))
    old.write_text("{}\ta b\n{}\tb a\n".format(*labels[:2]) * 20)
    new.write_text("{}\ta b\n{}\tb a\n".format(*labels[2:]))
    cli.run("learn", old, "--out", model)
    assert cli.json("eval", model, new)["accuracy"] == 1


def test_a_file_on_standard_input_is_not_overwritten(cli, orders, tmp_path):
    data = tmp_path / "orders.csv"
    data.write_bytes(orders.read_bytes())
    with data.open() as stdin:
        assert "is an input" in cli.run("learn", "-", "--out", data, stdin=stdin, status=2).stderr
    assert data.read_bytes() == orders.read_bytes()


def test_an_outcome_that_strikes_at_random_has_no_early_signs(cli, tmp_path):
    rng, rows = random.Random(0), ["case,event,time"]
    for case in range(8000):
        now = 0
        for step in range(rng.randint(4, 25)):
            now += rng.expovariate(1 / 3600)
            event = "crash" if step and rng.random() < 0.03 else rng.choice("abcdef")
            rows.append(f"{case},{event},{1_800_000_000 + round(now)}")
    (tmp_path / "runs.csv").write_text("\n".join(rows))
    for first in ("5", "4h"):
        learnt = cli.json("learn", tmp_path / "runs.csv", "--happens", "crash", "--first", first)
        assert learnt["verdict"] == "nothing"
