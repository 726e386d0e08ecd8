"""Each export, run by the real tool, against `predict` case by case."""

import csv
import datetime
import json
import random
import re
import subprocess
from xml.etree import ElementTree

import engines
import pytest

NAMES = ["a", "b", "c", "ab"]
HOSTILE = ["it's", 'a"b', "100%", "back\\", "\\n", "=1+1", "<b>&amp;", "a.*[b](c)|$^{1}", "é承認"]
UNPRINTABLE = ["\x1b[31mred", "two\nlines", "x'); DROP TABLE events; --"]
LABELS = ["x", "y", "z"]


def name(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def random_pattern(rng, names, unit):
    """A pattern that may use any feature. It has no limits on time if `unit` is None."""

    def limit(word):
        return f" {word} {rng.randrange(6)}{unit}" if unit is not None and chance(0.3) else ""

    def absence():
        return " > ".join(f"no {name(event)}" for event in rng.sample(names, rng.randint(1, 2)))

    def chance(share):
        return rng.random() < share

    text = f"{absence()}{limit('within')} > " if chance(0.2) else ""
    text += name(rng.choice(names)) + (f" at {rng.randint(1, 3)}" if chance(0.15) else "")
    for _ in range(rng.randrange(4)):
        text += rng.choice([" > ", " > ", " >> ", f" > {absence()} > "]) + name(rng.choice(names))
    text += limit("within") + limit("gap")
    return text + (f" > {absence()}{limit('within')}" if chance(0.3) else "")


def rules(conditions, labels=("no", "yes")):
    listed = [{"label": 1, "condition": condition} for condition in conditions]
    return {"labels": labels, "form": "rules", "rules": listed, "otherwise": 0}


def random_rules(rng, names, unit, most=5):
    def condition():
        signs = rng.choices(["", "not "], [4, 1], k=rng.randint(1, 2))
        return " and ".join(sign + random_pattern(rng, names, unit) for sign in signs)

    count = rng.randint(1, most)
    listed = [{"label": rng.randrange(3), "condition": condition()} for _ in range(count)]
    return {"labels": LABELS, "form": "rules", "rules": listed, "otherwise": rng.randrange(3)}


def random_scorecard(rng, names, unit):
    def points():
        return [rng.randint(-3, 3) for _ in LABELS]

    terms = [{"pattern": random_pattern(rng, names, unit), "points": points()} for _ in range(8)]
    return {"labels": LABELS, "form": "scorecard", "base": points(), "terms": terms}


def random_cases(rng, names, count):
    return [rng.choices([*names, "other"], k=rng.randrange(14)) for _ in range(count)]


@pytest.fixture
def save(tmp_path):
    def save(model, **reading):
        path = tmp_path / "model.json"
        path.write_text(json.dumps({"thenwhat_model": 1, "model": model, "reading": reading}))
        return path

    return save


@pytest.fixture
def predict(cli, tmp_path):
    def predict(model, rows, header=("case_id", "event", "time")):
        path = tmp_path / "events.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return sorted([*row.values()] for row in cli.json("predict", model, path)["predictions"])

    return predict


@pytest.fixture(scope="module", params=["duckdb", "postgresql", "sqlite"])
def engine(request):
    with engines.start(request.param) as started:
        started.flags = ["--to", "sql", "--dialect", request.param]
        yield started


def random_table(rng, names, unit):
    """Shuffled rows with tied times, and the type of those. An empty case has a row too."""
    start = datetime.datetime(2025, 3, 4, 23, 59, 59)
    rows = []
    for case, events in enumerate(random_cases(rng, names, 60)):
        time = rng.randrange(10)
        for event in events or [None]:
            time += rng.randrange(3)
            moment = start + datetime.timedelta(milliseconds=100 * time)
            rows.append(
                [f"c{case}", event, moment.isoformat(" ", "milliseconds") if unit else time]
            )
    rng.shuffle(rows)
    return rows, "TIMESTAMP" if unit else "INTEGER"


@pytest.mark.parametrize("seed", range(48))
def test_sql_agrees_with_predict(cli, engine, save, predict, seed):
    rng = random.Random(seed)
    unit = ["", "00ms"][seed % 2]
    settings = [
        {"ties": "row-order"},
        {"ignore": ["other"]},
        {"keep": NAMES[:3]},
        {"happens": "ab"},
        {"happens": "ab", "lead": f"2{unit}"},
        {"first": "5"},
        {"first": f"7{unit}"},
    ]
    reading = {"time": "time"} | rng.choice([{}, *settings]) | rng.choice([{}, *settings])
    model = save((random_rules if seed % 3 else random_scorecard)(rng, NAMES, unit), **reading)
    rows, time_type = random_table(rng, NAMES, unit)
    engine.load(rows, time_type)
    order = ["--order", "n"] if "ties" in reading else []
    sql = cli.run("export", model, *engine.flags, *order).stdout
    assert sorted(engine.query(sql)) == predict(model, rows)


@pytest.mark.parametrize("seed", range(8))
def test_sql_counts_events_for_a_model_without_times(cli, engine, save, predict, seed):
    rng = random.Random(seed)
    model = save(random_rules(rng, NAMES, ""))
    cases = enumerate(random_cases(rng, NAMES, 60))
    rows = [
        [f"c{case}", event, 7 * at] for case, events in cases for at, event in enumerate(events)
    ]
    engine.load(rows, "INTEGER")
    expected = predict(model, [row[:2] for row in rows], header=("case_id", "event"))
    assert sorted(engine.query(cli.run("export", model, *engine.flags).stdout)) == expected


def test_names_stay_text_in_sql(cli, engine, save):
    names = HOSTILE + UNPRINTABLE
    listed = [{"label": at, "condition": name(event)} for at, event in enumerate(names)]
    model = save(rules([], [*names, "none"]) | {"rules": listed, "otherwise": len(names)})
    table, columns = "order", ('the "case"', "select", "At")
    engine.load([[event, event, 1] for event in [*names, "none"]], "INTEGER", table, columns)
    flags = ["--table", table, "--case", columns[0], "--event", columns[1], "--time", columns[2]]
    sql = cli.run("export", model, *engine.flags, *flags).stdout
    assert "\x1b" not in sql
    assert sorted(engine.query(sql)) == sorted([event, event] for event in [*names, "none"])


def test_sql_copes_with_a_case_that_joins_would_blow_up(cli, engine, save):
    engine.load([["1", "a", time] for time in range(5000)], "INTEGER")
    for repeats, answer in [(6, "yes"), (7, "no")]:
        model = save(rules([f"a ×{repeats} within 5"]), time="time")
        assert engine.query(cli.run("export", model, *engine.flags).stdout) == [["1", answer]]


def test_sql_takes_times_as_numbers_and_models_without_rules(cli, engine, save):
    engine.load([["1", "a", 0], ["1", "b", 1500], ["2", "a", 0], ["2", "b", 1501]], "BIGINT")
    for conditions, first in [(["a > b within 1.5s"], "yes"), ([], "no")]:
        sql = cli.run("export", save(rules(conditions)), *engine.flags, "--time-type", "ms").stdout
        assert sorted(engine.query(sql)) == [["1", first], ["2", "no"]]


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_rows_break_ties_where_tables_have_an_order(cli, save, dialect):
    model = save(rules(["a > b"]), ties="row-order")
    with engines.start(dialect) as engine:
        engine.load([["1", "a", 0], ["2", "b", 0], ["1", "b", 0], ["2", "a", 0]], "INTEGER")
        sql = cli.run("export", model, "--to", "sql", "--dialect", dialect).stdout
        assert sorted(engine.query(sql)) == [["1", "yes"], ["2", "no"]]


def grep(flavour, expression, lines):
    command = ["grep", flavour, "--line-number", "-e", expression.removesuffix("\n")]
    done = subprocess.run(
        command, input="".join(lines), capture_output=True, text=True, check=False
    )
    assert done.returncode < 2 and not done.stderr, done.stderr
    return [int(line.split(":")[0]) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("seed", range(40))
def test_grep_agrees_with_predict(cli, save, seed):
    rng = random.Random(seed)
    names = rng.sample(HOSTILE, 4) if seed % 4 == 3 else NAMES
    if seed % 2:
        links = [" > ", " >> "]
        firsts = [name(event) + rng.choice(["", " at 2"]) for event in names[:2]]
        conditions = [first + rng.choice(links) + name(rng.choice(names)) for first in firsts]
        model, label = save(rules(conditions)), "yes"
    else:
        model, label = save(random_rules(rng, names, None)), rng.choice(LABELS)
    # A label that is also an event must not be taken for one.
    lines = [f"{names[0]}\t{' '.join(events)}\n" for events in random_cases(rng, names, 150)]
    predictions = cli.json("predict", model, "-", input="".join(lines))["predictions"]
    expected = [int(row["case"]) for row in predictions if row["prediction"] == label]
    done = cli.run("export", model, "--to", "regex", "--label", label)
    flavours = re.findall(r"grep (-[EP])", done.stderr)
    assert "-P" in flavours and ("-E" in flavours or seed % 2 == 0)
    for flavour in flavours:
        assert grep(flavour, done.stdout, lines) == expected


def test_grep_takes_other_separators_and_long_lines(cli, save):
    model = save(rules(['"log in" ×6 > pay and not quit']))
    expression = cli.run("export", model, "--to", "regex", "--separator", "|").stdout
    long = "|".join(["log in"] * 3000)
    assert grep("-P", expression, [f"{long}\n", f"{long}|pay\n", f"quit|{long}|pay\n"]) == [2]


def drawn(source, form):
    done = subprocess.run(
        ["dot", f"-T{form}"], input=source, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


@pytest.mark.parametrize("seed", range(12))
def test_walking_the_graph_agrees_with_predict(cli, save, seed):
    rng = random.Random(seed)
    model = save(random_rules(rng, NAMES, None, most=2))
    graph = json.loads(drawn(cli.run("export", model, "--to", "dot").stdout, "dot_json"))
    edges = {
        (edge["tail"], event): edge["head"]
        for edge in graph["edges"]
        for event in edge.get("label", "").split("\\n")
    }
    cases = random_cases(rng, NAMES, 100)
    lines = "".join(f"x\t{' '.join(events)}\n" for events in cases)
    predictions = cli.json("predict", model, "-", input=lines)["predictions"]
    for events, row in zip(cases, predictions, strict=True):
        state = edges[0, ""]
        for event in events:
            state = edges.get((state, event), edges.get((state, ""), state))
        assert graph["objects"][state]["label"] == row["prediction"]


def test_names_stay_text_in_the_drawing(cli, save):
    names = ["back\\", "\\N", "&amp;", "<b>", 'a"b', "\x1b[31m"]
    model = save(rules([" > ".join(map(name, names))]))
    svg = ElementTree.fromstring(drawn(cli.run("export", model, "--to", "dot").stdout, "svg"))
    texts = {node.text for node in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert texts == {"no", "yes", "back\\", "\\N", "&amp;", "<b>", 'a"b', '"\\u{1b}[31m"'}


SCORECARD = {"labels": ["no", "yes"], "form": "scorecard", "base": [0, 0], "terms": []}


@pytest.mark.parametrize(
    ("model", "reading", "flags", "cause"),
    [
        (rules(["a > b within 5m"]), {}, "--to regex", "a > b within 5m"),
        (rules(["a > b gap 2"]), {}, "--to dot", "a > b gap 2"),
        (SCORECARD, {}, "--to regex", "scorecard"),
        (rules(['"log in"']), {}, "--to regex", "--separator"),
        (rules(["a"], LABELS), {}, "--to regex", "--label"),
        (rules(["a"]), {"happens": "b"}, "--to regex", "at their outcome"),
        (rules(["a ×101"]), {}, "--to sql", "limit of 100"),
        (rules(["a ×600"]), {}, "--to dot", "500 states"),
        (rules(["a"]), {"templates": ["a"]}, "--to sql", "templates"),
        (rules(["a"]), {"idle": "5m"}, "--to sql", "--prepared"),
        (rules(["a"]), {"ignore": "re:b"}, "--to sql", "regular expression"),
        (rules(["a"]), {"ties": "row-order"}, "--to sql --dialect postgresql", "--order"),
    ],
)
def test_what_a_target_cannot_express_is_refused_by_name(cli, save, model, reading, flags, cause):
    done = cli.run("export", save(model, **reading), *flags.split(), status=2)
    assert cause in done.stderr and not done.stdout
