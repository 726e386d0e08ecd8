"""The commands of docs/recipes.md, on the public files that they name."""

import re
import shlex
from pathlib import Path

import pytest

PAGE = (Path(__file__).parent.parent / "docs/recipes.md").read_text().replace("\\\n", "")
RECIPES = [shlex.split(line) for line in re.findall(r"^thenwhat learn (.*)", PAGE, re.MULTILINE)]
# As counted by the publishers of each file, or by the rule that derives its labels.
LABELS = {
    "hdfs_events_2percent.parquet": {"false": 11_151, "true": 350},
    "sepsis.csv": {"no Return ER": 756, "Return ER": 294},
    "08_receipt.xes.gz": {"fast": 717, "slow": 717},
    "AMP.tr.fa": {"AMP": 712, "DECOY": 712},
    "sample_data.csv": {"0": 1000, "1": 1000},
    "BGL_2k.log": {"normal": 160, "anomaly": 40},
}


def test_there_is_a_recipe_for_each_file():
    assert [recipe[0] for recipe in RECIPES] == list(LABELS)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe[0])
def test_each_recipe_learns_a_model_that_reads_its_data_again(cli, shared, tmp_path, recipe):
    raw, model = shared / "data/raw", tmp_path / "model.json"
    labels = cli.json("inspect", *recipe, cwd=raw)["labels"]
    assert {label["name"]: label["cases"] for label in labels} == LABELS[recipe[0]]
    cli.run("learn", *recipe, "--out", model, cwd=raw)
    predictions = cli.json("predict", model, recipe[0], cwd=raw)["predictions"]
    assert {row["prediction"] for row in predictions} <= set(LABELS[recipe[0]])


def test_the_receipt_log_is_the_same_in_three_formats(cli, shared):
    pattern = '"Confirmation of receipt" > "T06 Determine necessity of stop advice" within 1h'
    answers = []
    for name in ["receipt.csv", "08_receipt.xes.gz", "receipt.parquet"]:
        path = shared / "data/raw" / name
        summary = cli.json("inspect", path)
        matched = cli.json("count", path, "--pattern", pattern)["matched"]
        answers.append([summary["cases"], summary["events"], summary["event_kinds"], matched])
    assert answers[0] == answers[1] == answers[2]
    assert answers[0][:2] == [1434, 8577]


def test_a_missing_flag_is_answered_with_a_command_that_works(cli, tmp_path):
    rows = [f"T{row // 3},{'abc'[row % 3]},2025-03-04 09:{row:02}" for row in range(30)]
    (tmp_path / "my log.csv").write_text("\n".join(["Nr,Step,Logged at", *rows]))
    suggestion = cli.run("inspect", "my log.csv", cwd=tmp_path, status=2).stderr.splitlines()[-1]
    summary = cli.json(*shlex.split(suggestion)[1:], cwd=tmp_path)
    assert (summary["cases"], summary["reading"]["time"]) == (10, ["Logged at"])
