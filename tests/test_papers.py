"""`generate`, `recover`, `solve`, `reduce`, `automaton` and `compare`, as they are typed."""

import csv
import gzip
import io
import json
import random
from pathlib import Path

import pytest

PARITY = "yes\ta b\nyes\tb a\nno\ta a\nno\tb b\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parity.tsv").write_text(PARITY)
    Path("f.cnf").write_text("p cnf 2 2\n1 -2 0\n2 0\n")


def save(cli, name, *arguments, **options):
    Path(name).write_text(cli.run(*arguments, **options).stdout)
    return name


def three_cnf(variables, seed):
    rng, numbers = random.Random(seed), range(1, variables + 1)
    clauses = [
        [rng.choice([number, -number]) for number in rng.sample(numbers, 3)]
        for _ in range(round(4.26 * variables))
    ]
    lines = [" ".join(map(str, [*clause, 0])) for clause in clauses]
    Path("f.cnf").write_text("\n".join([f"p cnf {variables} {len(clauses)}", *lines]))
    return clauses


def test_a_base_is_recovered_through_noise_and_saved(cli):
    flags = ["b > a > d > c", "--events", 4, "--length", 16, "--cases", 5000]
    noisy = save(cli, "noisy.tsv", "generate", *flags, "--noise", 0.2)
    result = cli.json("recover", noisy, "--target", "yes", "--out", "model.json")
    assert result["base"] == list("badc")
    assert result["error"] == pytest.approx(0.2, abs=0.02)
    clean = save(cli, "clean.tsv", "generate", *flags, "--seed", 1)
    assert cli.json("eval", "model.json", clean)["accuracy"] == 1
    shown = cli.run("recover", noisy, "--target", "yes", "--score", "published", "--bound").stdout
    assert "b > a > d > c" in shown and "the paper asks" in shown


def test_a_table_of_events_has_times_that_the_rule_holds_for(cli):
    rule = '"log in" > export within 5m'
    table = save(cli, "events.csv", "generate", rule, "--table", "--balanced", "--cases", 100)
    rows = list(csv.DictReader(io.StringIO(Path(table).read_text())))
    assert len(rows) == 2000 and list(rows[0]) == ["case", "event", "time", "label"]
    counted = cli.json("count", table, "--pattern", rule, "--ids")
    assert set(counted["ids"]) == {row["case"] for row in rows if row["label"] == "yes"}
    assert counted["matched"] == 50


def test_the_seed_alone_decides_what_is_generated(cli):
    def lines(*flags):
        return cli.run("generate", "a > b", "--source", "markov", "--near-misses", *flags).stdout

    assert lines("--threads", 1) == lines("--threads", 3) != lines("--seed", 1)


def test_solve_finds_the_fewest_bases_or_a_conflict(cli):
    arguments = ["solve", "parity.tsv", "--target", "yes", "--out", "model.json"]
    result = cli.json(*arguments)
    assert (result["status"], result["bases"], result["conflict"]) == ("none", [], list("1234"))
    assert "These 4 cases are enough" in cli.run(*arguments).stdout
    assert not Path("model.json").exists()
    result = cli.json(*arguments, "--bases", 3)
    assert (result["status"], result["bases"]) == ("found", [["a", "b"], ["b", "a"]])
    assert cli.json("compare", "model.json", "a and b")["equivalent"]


def test_solve_keeps_simultaneous_events_apart(cli):
    Path("tied.csv").write_text("case,event,time,label\nx,a,1,y\nx,b,1,y\nz,a,1,n\nw,b,1,n\n")
    assert cli.json("solve", "tied.csv", "--target", "y")["conflict"] == ["x", "z", "w"]
    assert cli.json("solve", "tied.csv", "--target", "y", "--ties", "row-order")["bases"]


def test_solve_says_unknown_at_the_time_limit(cli):
    three_cnf(150, seed=0)
    hard = save(cli, "hard.tsv", "reduce", "cnf", "f.cnf")
    assert cli.json("solve", hard, "--target", "yes", "--time-limit", "0.1s")["status"] == "unknown"


@pytest.mark.parametrize("seed", range(6))
def test_a_cnf_goes_to_sequences_and_back(cli, seed):
    clauses = three_cnf(8, seed)

    def satisfies(literals):
        return all(set(clause) & set(literals) for clause in clauses)

    cases = cli.run("reduce", "cnf", "f.cnf").stdout
    solution = cli.run("solve", "-", "--target", "yes", "--json", input=cases).stdout
    result = cli.json("reduce", "cnf", "f.cnf", "--decode", "-", input=solution)
    if result["status"] == "found":
        assert satisfies(result["assignment"])
    else:
        every = ([n if bits >> (n - 1) & 1 else -n for n in range(1, 9)] for bits in range(256))
        assert result["status"] == "none" and not any(map(satisfies, every))


def test_twenty_variables_are_within_reach(cli):
    clauses = three_cnf(20, seed=0)
    cases = cli.run("reduce", "cnf", "f.cnf").stdout
    solution = cli.run("solve", "-", "--target", "yes", "--any", "--json", input=cases).stdout
    result = cli.json("reduce", "cnf", "f.cnf", "--decode", "-", input=solution)
    assert all(set(clause) & set(result["assignment"]) for clause in clauses)


def test_a_formula_may_be_packed_or_saved_on_windows(cli):
    wanted = cli.run("reduce", "cnf", "f.cnf").stdout
    text = Path("f.cnf").read_text().replace("\n", "\r\n")
    for contents in (text.encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())):
        Path("other.cnf").write_bytes(contents)
        assert cli.run("reduce", "cnf", "other.cnf").stdout == wanted


@pytest.mark.parametrize(
    ("kind", "formula"), [("dnf", "x1 & !x3 | x2"), ("threshold", "atleast(2, x1, !x2, x3 & x1)")]
)
def test_a_formula_becomes_patterns_that_label_its_assignments(cli, kind, formula):
    cases = save(cli, "cases.tsv", "reduce", kind, "-", "--model", "model.json", input=formula)
    result = cli.json("eval", "model.json", cases)
    assert result["cases"] >= 8 and result["accuracy"] == 1


def test_terms_go_to_bases_and_back(cli):
    Path("xor.tsv").write_text("yes\t01\nyes\t10\nno\t00\nno\t11\n")
    cases = save(cli, "cases.tsv", "reduce", "terms", "xor.tsv")
    solution = save(cli, "out.json", "solve", cases, "--target", "yes", "--bases", 2, "--json")
    formula = cli.json("reduce", "terms", "xor.tsv", "--decode", solution)["formula"]
    assert formula == "((!x1 & x2) | (x1 & !x2))"


def test_automata_are_shown_and_compared(cli):
    assert cli.run("automaton", "a > a > b").stdout.startswith("4 states")
    difference = cli.json("compare", "a and b", "a > b")["difference"]
    assert difference == {"sequence": ["b", "a"], "labels": ["yes", "no"]}


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["reduce", "cnf", "-"], "p cnf 2 1\n1 3 0", "stdin, line 2: there is no variable 3"),
        (["reduce", "cnf", "-"], "\n", "stdin: there is no data"),
        (["reduce", "cnf", "missing.cnf"], "", "missing.cnf"),
        (["reduce", "dnf", "-"], "x1 & x60", "the output would have 1.38e20 events"),
        (["reduce", "dnf", "f.cnf", "--model", "f.cnf"], "", "f.cnf"),
        (["reduce", "cnf", "f.cnf", "--decode", "parity.tsv"], "", "not the output of solve"),
        (
            ["reduce", "cnf", "f.cnf", "--decode", "-"],
            json.dumps({"status": "found", "bases": [["0"]]}),
            "not a solution",
        ),
        (["solve", "parity.tsv", "--target", "maybe"], "", 'no case is labelled "maybe"'),
        (["solve", "parity.tsv", "--target", "yes", "--bases", 0], "", "from 1 to 1000"),
        (["recover", "parity.tsv", "--target", "yes", "--out", "parity.tsv"], "", "parity.tsv"),
        (["generate", "a > b within 5m"], "", "add --table"),
        (["generate", '"log in"'], "", "an event table can"),
        (["generate", "a", "--cases", 10**12], "", "the limit is 5e8"),
        (["generate", "a >"], "", 'the rule "a >"'),
        (["automaton", "a > b within 3"], "", "cannot keep time"),
        (["automaton", "a > b and c > d", "--max-states", 3], "", "more than 3 states"),
    ],
)
def test_errors_name_the_cause(cli, arguments, stdin, words):
    done = cli.run(*arguments, status=2, input=stdin)
    assert words in done.stderr and not done.stdout
    assert Path("parity.tsv").read_text() == PARITY
