"""`thenwhat.generate`, `thenwhat.recover` and `thenwhat.solve`."""

from datetime import timedelta

import pytest

import thenwhat


def test_generate_gives_what_the_command_does(cli):
    rules = ["a > b", "c > c and not a"]
    made = thenwhat.generate(rules, length=(0, 9), events=4, source=[4, 3, 2, 1], noise=0.1, seed=3)
    flags = ["--length", "0..9", "--events", 4, "--source", "4,3,2,1", "--noise", 0.1, "--seed", 3]
    printed = cli.json("generate", *rules, *flags)
    assert made == (printed["sequences"], printed["labels"])


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_a_table_has_times_that_the_rule_holds_for(backend):
    pytest.importorskip(backend)
    rule, gap = "a > b within 1h", timedelta(minutes=30)
    table = thenwhat.generate(rule, cases=100, balanced=True, table=backend, mean_gap=gap)
    counted = thenwhat.count(table, rule)
    assert (len(table), counted.cases, counted.matched) == (2000, 100, 50)


def test_recover_sees_through_noise_and_answers_in_the_given_labels():
    sequences, labels = thenwhat.generate("b > a > c", events=3, length=8, noise=0.2, cases=3000)
    found = thenwhat.recover(sequences, [label == "yes" for label in labels], target=True)
    assert found.base == ["b", "a", "c"] and found.error == pytest.approx(0.2, abs=0.03)
    assert found.bound["cases"] > 1e6
    sequences, labels = thenwhat.generate(found.model, seed=1)
    assert found.model.predict(sequences) == labels and set(labels) == {False, True}


def test_solve_gives_bases_or_a_conflict():
    cases, labels = ["c", "ab", "ba", "aa", "bb"], [2, 1, 1, 0, 0]
    none = thenwhat.solve(cases, labels, target=1)
    assert (none.status, none.conflict, none.model) == ("none", [1, 2, 3, 4], None)
    found = thenwhat.solve(cases, labels, target=1, bases=5)
    assert (found.status, found.bases, found.minimal) == ("found", [["a", "b"], ["b", "a"]], True)
    assert found.model.predict(["acb", "cc"]) == [1, "not 1"]
    assert thenwhat.solve(cases, labels, target=1, time_limit=0).status == "unknown"


def test_errors_name_the_cause():
    with pytest.raises(thenwhat.PatternError):
        thenwhat.generate("a >")
    with pytest.raises(ValueError, match="the limit is 5e8"):
        thenwhat.generate("a", cases=10**12)
    with pytest.raises(thenwhat.DataError, match='no case is labelled "2"'):
        thenwhat.recover(["ab", "ba"], [0, 1], target=2)
    with pytest.raises(ValueError, match="from 1 to 1000"):
        thenwhat.solve(["ab", "ba"], [0, 1], target=1, bases=0)
