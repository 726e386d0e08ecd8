"""Reproduce the quantitative claims of the two papers, and time `solve` and `recover`.

Usage: python benchmarks/papers.py [--plot FILE] [PART...]
Needs the command and the Python package. All data is simulated.
"""

from __future__ import annotations

import argparse
import math
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import mean
from string import ascii_lowercase
from typing import Any, NamedTuple

from common import THENWHAT, measure, print_table

import thenwhat
from thenwhat import _input, _native
from thenwhat._running import Running

Row = list[object]
Word = list[str]

# Kinds of event, events in a case, and steps in the base: s, n and L.
SHAPES = [(2, 12, 6), (4, 20, 5), (8, 40, 5)]
NOISES = [0.0, 0.1, 0.3]
SIZES = [round(100 * 2 ** (step / 2)) for step in range(15)]
TARGETS = 40
HARD_CLAUSE_RATIO = 4.26
TIME_LIMIT = 20


def letters(count: int) -> Word:
    return list(ascii_lowercase[:count])


def random_word(rng: random.Random, events: int, length: int) -> Word:
    return rng.choices(letters(events), k=length)


def random_union(rng: random.Random, events: int, bases: int, length: int) -> list[Word]:
    """Distinct bases of one length, so that none embeds in another."""
    return [list(base) for base in rng.sample(list(product(letters(events), repeat=length)), bases)]


def contains_any(bases: Sequence[Word], word: Sequence[str]) -> bool:
    def contains(base: Word) -> bool:
        rest = iter(word)
        return all(step in rest for step in base)

    return any(map(contains, bases))


def simulate(base: Word, events: int, length: int, **options: Any) -> Any:
    return thenwhat.generate(" > ".join(base), events=letters(events), length=length, **options)


def means() -> None:
    """Lemma 3: the means of the query half way along a base, on 200,000 cases."""

    def query(prefix: Word, event: str, events: int, case: Word, label: str) -> float:
        rest = iter(case)
        follower = next(rest, None) if all(step in rest for step in prefix) else None
        weight = 0 if follower is None else 1 if follower == event else -1 / (events - 1)
        return weight if label == "yes" else -weight

    def row(s: int, n: int, steps: int, noise: float) -> Row:
        base = random_word(random.Random(0), s, steps)
        cases = simulate(base, s, n, cases=200_000, noise=noise)
        prefix, right = base[: steps // 2], base[steps // 2]
        wrong = min(set(letters(s)) - {right})
        simulated = [mean(map(partial(query, prefix, it, s), *cases)) for it in (right, wrong)]
        pivot = math.comb(n - 1, steps - 1) * s ** (1 - steps) * (1 - 1 / s) ** (n - steps)
        high = 2 * pivot / s * (1 - 2 * noise)
        low = -high / (s - 1)
        margin = thenwhat.recover(*cases, target="yes", score="published").margin
        values = (high, simulated[0], low, simulated[1], high - low, margin)
        return [f"{s}, {n}, {steps}", noise, *(f"{value:.4f}" for value in values)]

    header = ["s, n, L", "noise", "right event", "simulated", "wrong event", "simulated", "gap"]
    rows = (row(*shape, noise) for shape in [(3, 5, 3), *SHAPES] for noise in (0.0, 0.3))
    print_table([*header, "least margin of `recover`"], rows)


def padding_teacher(
    rng: random.Random, target: list[Word], events: int, length: int
) -> Callable[[list[Word]], Word | None]:
    """An exact teacher whose counterexamples are bases padded out to `length` at random."""

    def counterexample(found: list[Word]) -> Word | None:
        word = next((list(base) for base in target if base not in found), None)
        while word is not None and len(word) < length:
            longer = list(word)
            longer.insert(rng.randint(0, len(word)), rng.choice(letters(events)))
            word = word if contains_any(found, longer) else longer
        return word

    return counterexample


def learn_star(target: list[Word], events: int, length: int, algorithm: Any) -> Any:
    teacher = padding_teacher(random.Random(0), target, events, length)
    test = partial(contains_any, target)
    probed = thenwhat.probe(letters(events), test, equivalence=teacher, algorithm=algorithm)
    assert sorted(probed.bases) == sorted(target)
    return probed


def queries() -> None:
    """The queries of each published algorithm on 200 random targets, beside its bound."""
    rng, trials = random.Random(0), range(200)

    def row(name: str, case: str, bound: str, counts: Sequence[int]) -> Row:
        return [name, case, bound, f"{mean(counts):.1f}", max(counts)]

    def shrink(length: int) -> int:
        word = random_word(rng, 4, length)
        test = partial(contains_any, [[word[at] for at in sorted(rng.sample(range(length), 5))]])
        # The first run checks the input, which the paper takes as given.
        return thenwhat.shrink(word, test, algorithm="published").tests - 1

    def learn_one(s: int, length: int) -> int:
        base = random_word(rng, s, length)
        test = partial(contains_any, [base])
        probed = thenwhat.probe(letters(s), test, algorithm="learn-1", max_length=length)
        assert probed.bases == [base]
        return probed.tests

    def statistical(s: int, n: int, steps: int) -> int:
        cases = simulate(random_word(rng, s, steps), s, n)
        return thenwhat.recover(*cases, target="yes", length=steps).queries

    def rows() -> Iterator[Row]:
        yield row("Shrink", "w of 100 events", "100", [shrink(100) for _ in trials])
        for s, length in [(2, 10), (4, 5), (10, 20)]:
            counts = [learn_one(s, length) for _ in trials]
            bound = f"sl + l + 1 = {s * length + length + 1}"
            yield row("LEARN_1", f"s = {s}, l = {length}", bound, counts)
        for n, m in [(3, 20), (10, 50)]:
            runs = [learn_star(random_union(rng, 10, n, 4), 10, m, "learn-star") for _ in trials]
            case, asked = f"n = {n}, m = {m}", [run.equivalence_queries for run in runs]
            yield row("LEARN_*, membership", case, f"mn = {m * n}", [run.tests for run in runs])
            yield row("LEARN_*, equivalence", case, f"n + 1 = {n + 1}", asked)
        counts = [statistical(4, 20, 5) for _ in trials]
        yield row("statistical, exact", "s = 4, L = 5", "Ls = 20", counts)

    print_table(["algorithm", "case", "bound", "mean", "most"], rows())


@cache
def recovered(s: int, n: int, steps: int, noise: float, cases: int) -> int:
    """How many of the random targets the published query recovers exactly."""
    right = 0
    for seed in range(TARGETS):
        base = random_word(random.Random(seed), s, steps)
        sample = simulate(base, s, n, cases=cases, noise=noise, seed=seed)
        right += thenwhat.recover(*sample, target="yes", score="published").base == base
    return right


def recovery() -> None:
    """Exact recoveries of 40 random targets by sample size, beside the bound of Theorem 6."""
    shown = SIZES[::2]

    def row(s: int, n: int, steps: int, noise: float) -> Row:
        count = partial(recovered, s, n, steps, noise)
        enough = next((size for size in SIZES if count(size) >= 0.95 * TARGETS), "more")
        sample = simulate(["a"] * steps, s, n)
        bound: Any = thenwhat.recover(*sample, target="yes", noise=noise).bound
        return [f"{s}, {n}, {steps}", noise, *map(count, shown), enough, f"{bound['cases']:.1e}"]

    header = ["s, n, L", "noise", *(f"{size:,}" for size in shown), "first with 38", "bound"]
    print_table(header, (row(*shape, noise) for shape in SHAPES for noise in NOISES))


def plot(path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "thenwhat"})
    figure, axes = plt.subplots(1, len(SHAPES), figsize=(10, 3), sharey=True, layout="constrained")
    for axis, shape in zip(axes, SHAPES, strict=True):
        for noise in NOISES:
            shares = [recovered(*shape, noise, size) / TARGETS for size in SIZES]
            axis.semilogx(SIZES, shares, label=f"noise {noise}")
        axis.set(title="s = {}, n = {}, L = {}".format(*shape), xlabel="simulated cases")
    axes[0].set(ylabel="share recovered exactly")
    axes[0].legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def scores() -> None:
    """Exact recoveries of 100 targets from 5,000 cases, of which 10 to 90% are positive."""

    def row(name: str, source: Any) -> Row:
        rng, outcomes = random.Random(0), []
        while len(outcomes) < 100:
            base = random_word(rng, 4, 5)
            cases = simulate(base, 4, 24, cases=5000, source=source, seed=rng.getrandbits(32))
            if 500 <= cases[1].count("yes") <= 4500:
                recover = partial(thenwhat.recover, *cases, target="yes")
                outcomes.append([recover(score=it).base == base for it in ("centred", "published")])
        return [name, *map(sum, zip(*outcomes, strict=True))]

    sources = {"uniform": "uniform", ".5, .25, .15, .1": [10, 5, 3, 2], "Markov": "markov"}
    print_table(["events", "centred", "published"], (row(*item) for item in sources.items()))


def aalpy_costs(target: list[Word], events: int) -> Iterator[tuple[int, int]]:
    """The membership and equivalence queries of L*, KV and L#, with an exact teacher."""
    import aalpy
    from aalpy.learning_algs import run_KV, run_Lsharp, run_Lstar

    states, start = {}, (0,) * len(target)
    pending: list[tuple[int, ...] | None] = [start]

    def after(state: tuple[int, ...] | None, event: str) -> tuple[int, ...] | None:
        """How much of each base has been seen, or `None` once one is whole."""
        if state is None:
            return None
        moved = tuple(at + (base[at] == event) for at, base in zip(state, target, strict=True))
        return None if len(target[0]) in moved else moved

    while pending:
        if (state := pending.pop()) not in states:
            states[state] = (state is None, {it: after(state, it) for it in letters(events)})
            pending += states[state][1].values()
    for learn in (run_Lstar, run_KV, run_Lsharp):
        box = aalpy.AutomatonSUL(aalpy.Dfa.from_state_setup(states))
        teacher = aalpy.PerfectKnowledgeEqOracle(
            letters(events), box, aalpy.Dfa.from_state_setup(states)
        )
        _, info = learn(letters(events), box, teacher, "dfa", return_data=True, print_level=0)
        yield info["queries_learning"], info["learning_rounds"]


def peers() -> None:
    """Membership / equivalence queries, as means over 5 unions of bases of 4 events."""

    def row(events: int, bases: int) -> Row:
        def costs(seed: int) -> list[tuple[int, int]]:
            target = random_union(random.Random(seed), events, bases, 4)
            ours = [(0, "learn-star"), (50, "learn-star"), (50, "auto")]
            runs = [learn_star(target, events, *setting) for setting in ours]
            own = [(run.tests, run.equivalence_queries) for run in runs]
            return [*aalpy_costs(target, events), *own]

        learners = zip(*map(costs, range(5)), strict=True)
        usual = [[mean(counts) for counts in zip(*it, strict=True)] for it in learners]
        cells = [f"{members:,.0f} / {rounds:.0f}" for members, rounds in usual]
        return [events, bases, *cells, f"{min(usual[:3])[0] / usual[3][0]:.0f}"]

    header = ["events", "bases", "L*", "KV", "L#", "LEARN_*", "LEARN_*, long", "default, long"]
    shapes = [(10, 1), (10, 2), (10, 3), (4, 3), (4, 4), (2, 3)]
    print_table([*header, "best peer / LEARN_*"], (row(*shape) for shape in shapes))


class Solve(NamedTuple):
    cpu_seconds: float
    is_done: bool
    """Whether there was an answer and, if bases were found, the proof that they are minimal."""
    status: str

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.2f}" if self.is_done else f"over {math.floor(self.cpu_seconds)}"


def solve(path: Path, *flags: object) -> Solve:
    limit = ["--time-limit", TIME_LIMIT]
    run = measure(THENWHAT, "solve", path, "--target", "yes", "--json", *limit, *flags)
    result = run.json()
    return Solve(run.cpu_seconds, result["status"] == "none" or result["minimal"], result["status"])


def three_cnf(variables: int, seed: int, folder: Path) -> Path:
    rng, clauses = random.Random(seed), round(HARD_CLAUSE_RATIO * variables)
    lines = [f"p cnf {variables} {clauses}"]
    for _ in range(clauses):
        chosen = rng.sample(range(1, variables + 1), 3)
        lines.append(" ".join(str(rng.choice([it, -it])) for it in chosen) + " 0")
    (folder / "formula.cnf").write_text("\n".join(lines))
    return written(folder, "reduce", "cnf", folder / "formula.cnf")


def written(folder: Path, *arguments: object) -> Path:
    with (folder / "cases.tsv").open("wb") as out:
        command = [THENWHAT, *map(str, arguments)]
        subprocess.run(command, stdout=out, stderr=subprocess.DEVNULL, check=True)
    return folder / "cases.tsv"


def cnf() -> None:
    """CPU seconds of `solve` on the reductions of 15 random 3-CNF formulas."""

    def row(variables: int, folder: Path) -> Row:
        runs = [solve(three_cnf(variables, seed, folder)) for seed in range(15)]
        runs.sort(key=lambda run: (not run.is_done, run.cpu_seconds))
        counts = map([run.status for run in runs].count, ("found", "none", "unknown"))
        return [variables, *counts, runs[len(runs) // 2], runs[-1]]

    with tempfile.TemporaryDirectory() as name:
        rows = (row(variables, Path(name)) for variables in (8, 12, 20, 24))
        print_table(["variables", "found", "none", "unknown", "median", "most"], rows)


def engines() -> None:
    """CPU seconds of each engine of `solve`, on one instance of each kind."""

    def planted(events: int, bases: int, steps: int, length: int, cases: int, folder: Path) -> Path:
        rules = map(" > ".join, random_union(random.Random(0), events, bases, steps))
        shape = ["--events", ",".join(letters(events)), "--length", length, "--cases", cases]
        return written(folder, "generate", *rules, *shape, "--balanced")

    instances = [
        ("3-CNF, 8 variables", partial(three_cnf, 8, 0), 1),
        ("3-CNF, 20 variables", partial(three_cnf, 20, 0), 1),
        ("1 base, 10,000 cases of 100", partial(planted, 16, 1, 6, 100, 10_000), 1),
        ("3 bases, 2,000 cases of 20", partial(planted, 8, 3, 4, 20, 2000), 3),
        ("3 bases, 2,000 cases of 20, 2 allowed", partial(planted, 8, 3, 4, 20, 2000), 2),
        ("4 bases, 500 cases of 30", partial(planted, 10, 4, 3, 30, 500), 4),
        ("6 bases, 300 cases of 10", partial(planted, 6, 6, 4, 10, 300), 6),
        ("8 bases, 60 cases of 12", partial(planted, 6, 8, 4, 12, 60), 8),
    ]

    def row(name: str, path: Path, bases: int) -> Row:
        runs = [solve(path, "--bases", bases, "--engine", it) for it in ("direct", "sat", "auto")]
        return [name, runs[-1].status, *runs]

    with tempfile.TemporaryDirectory() as folder:
        rows = (row(name, make(Path(folder)), bases) for name, make, bases in instances)
        print_table(["instance", "status", "direct", "sat", "auto"], rows)


def million() -> None:
    """CPU seconds to read a million cases of 100 events, and to recover their base: best of 3."""

    def timed(work: Callable[[], Any]) -> tuple[float, Any]:
        times = []
        for _ in range(3):
            started = time.process_time()
            result = work()
            times.append(time.process_time() - started)
        return min(times), result

    def row(events: int, steps: int, noise: float, folder: Path) -> Row:
        base = random_word(random.Random(0), events, steps)
        shape = ["--events", ",".join(letters(events)), "--length", 100, "--cases", 1_000_000]
        path = written(folder, "generate", " > ".join(base), *shape, "--noise", noise)
        # The public function does both at once, so its two halves are called.
        reading, given = timed(partial(_input.read, path, None, {}, Running()))
        learning, (_, model) = timed(partial(_native.recover, given.cases, "yes", "{}", Running()))
        is_right = thenwhat.Model(model).patterns == [str(_native.gapped(base))]
        return [events, steps, noise, reading, learning, "yes" if is_right else "no"]

    with tempfile.TemporaryDirectory() as name:
        rows = (row(*shape, Path(name)) for shape in [(20, 5, 0.1), (4, 25, 0.1), (2, 50, 0.1)])
        print_table(["events", "steps", "noise", "reading", "recovering", "exact"], rows)


def main() -> None:
    every = (means, queries, recovery, scores, peers, cnf, engines, million)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the recovery rates")
    args = parser.parse_args()
    for name in args.parts or parts:
        print(f"\n{parts[name].__doc__}")
        parts[name]()
    if args.plot:
        plot(args.plot)


if __name__ == "__main__":
    main()
