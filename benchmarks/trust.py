"""Measure, on simulated cases whose truth is known, how often thenwhat's claims are right."""

from __future__ import annotations

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from common import THENWHAT, measure, print_table

Case = list[tuple[str, int]]
"""Events with their times in seconds."""
Maker = Callable[[random.Random], tuple[str, Case]]

EVENTS = "abcdefghij"
CASES = 1500
NOISE = 0.1
HOUR = 3600
START = 1_800_000_000


def background(rng: random.Random, most: int = 20) -> Case:
    length = rng.randint(8, most)
    start = START + rng.randrange(1000 * HOUR)
    times = accumulate((rng.randint(1, HOUR) for _ in range(length - 1)), initial=start)
    return list(zip(rng.choices(EVENTS, k=length), times, strict=True))


def waits(case: Case, first: str, second: str) -> list[float]:
    """From each `first`, the time to the next `second`."""
    return [
        next((then - now for name, then in case[place + 1 :] if name == second), float("inf"))
        for place, (event, now) in enumerate(case)
        if event == first
    ]


RULES: dict[str, Callable[[Case], bool]] = {
    "a > b": lambda case: any(wait < float("inf") for wait in waits(case, "a", "b")),
    "a > b within 2h": lambda case: any(wait <= 2 * HOUR for wait in waits(case, "a", "b")),
    "c > no d within 3h": lambda case: any(wait > 3 * HOUR for wait in waits(case, "c", "d")),
}


def planted(rule: str, noise: float = NOISE) -> Maker:
    def make(rng: random.Random) -> tuple[str, Case]:
        case = background(rng)
        return "failed" if RULES[rule](case) != (rng.random() < noise) else "passed", case

    return make


def leaking(event: str, share: float) -> Maker:
    """A weak rule, and an event at the end of that share of the failed cases."""

    def make(rng: random.Random) -> tuple[str, Case]:
        label, case = planted("a > b", 0.25)(rng)
        if rng.random() < (share if label == "failed" else 0.01):
            case.append((event, case[-1][1] + 60))
        return label, case

    return make


def longer_if_failed(rng: random.Random) -> tuple[str, Case]:
    label = rng.choice(["failed", "passed"])
    return label, background(rng, 40 if label == "failed" else 16)


def observed_until_a_date(rng: random.Random) -> tuple[str, Case]:
    """Failure takes time, so late cases have not yet shown theirs."""
    label, case = planted("a > b")(rng)
    fails_at = case[0][1] + rng.expovariate(1 / 400) * HOUR
    return (label if fails_at < START + 1000 * HOUR else "passed"), case


def crashing_at_random(rng: random.Random) -> tuple[str, Case]:
    """Any step but the first may be a crash, whatever came before."""
    first, *rest = background(rng)
    return "", [first, *(("crash" if rng.random() < 0.03 else name, at) for name, at in rest)]


def decided_by_counts(rng: random.Random) -> tuple[str, Case]:
    case = background(rng)
    counts = Counter(name for name, _ in case)
    fails = (counts["a"] >= 2 and counts["b"] >= 2) != (rng.random() < NOISE)
    return "failed" if fails else "passed", case


LEAKS: dict[str, tuple[Maker, set[str]]] = {
    "an event named after the label": (leaking("job_failed", 0.97), {"removed"}),
    "an event that restates it": (leaking("ticket", 0.97), {"restates"}),
    "an event that follows it": (leaking("cleanup", 0.4), {"follows"}),
    "length": (longer_if_failed, {"length"}),
    "unequal observation": (observed_until_a_date, {"start_time"}),
}


class Simulation:
    def __init__(self, folder: Path) -> None:
        self.data, self.model = folder / "cases.csv", folder / "model.json"
        self.folder = folder

    def write(self, make: Maker, seed: int, cases: int = CASES, name: str = "cases.csv") -> Path:
        rng, path = random.Random(seed), self.folder / name
        made = enumerate(make(rng) for _ in range(cases))
        rows = (f"{n},{name},{at},{label}\n" for n, (label, case) in made for name, at in case)
        path.write_text("case_id,event,time,label\n" + "".join(rows))
        return path

    def run(self, *words: object) -> Any:
        return measure(THENWHAT, *words, "--json").json()

    def learn(self, make: Maker, seed: int) -> Any:
        return self.run("learn", self.write(make, seed), "--out", self.model)

    def false_findings(self, runs: int = 300) -> Iterator[list[object]]:
        found: Counter[str] = Counter()
        for seed in range(runs):
            learnt = self.learn(planted("a > b", 0.5), seed)
            found["learn"] += learnt["verdict"] == "found"
            top = measure(THENWHAT, "top", self.data, "--target", "failed", "--max-length", 4)
            found["top"] += "stronger than luck" not in top.stdout
        for command, findings in found.items():
            yield [f"`{command}` reports a finding on unrelated labels", findings, runs]

    def false_claims(self, runs: int = 100) -> Iterator[list[object]]:
        for flags in ([], ["--first", "5"], ["--first", "4h"]):
            words = ["--happens", "crash", *flags]
            files = (self.write(crashing_at_random, seed) for seed in range(runs))
            found = sum(self.run("learn", file, *words)["verdict"] == "found" for file in files)
            yield [f"`learn {' '.join(words)}` finds signs of a random crash", found, runs]
        claims = 0
        for seed in range(runs):
            data = self.write(decided_by_counts, seed)
            checked = self.run("top", data, "--target", "failed", "--max-length", 4)["held_out"]
            claims += any((it["order"] or {}).get("matters") for it in checked["patterns"])
        yield ["`top` says that order matters where only counts do", claims, runs]

    def coverage(self, runs: int = 400) -> Iterator[list[object]]:
        """The truth of an interval is the same figure on a large fresh sample."""
        make = planted("a > b", 0.2)
        population = self.write(make, -runs, 40_000, "population.csv")
        covered: Counter[str] = Counter()
        trials: Counter[str] = Counter()
        truths: dict[str, Any] = {}
        for seed in range(runs):
            learnt = self.learn(make, seed)
            rules = str([(rule["label"], rule["condition"]) for rule in learnt["rules"]])
            if rules not in truths:
                truths[rules] = self.run(
                    "report", self.model, population, "--out", self.folder / "page.html"
                )
            for rule, truth in zip(learnt["rules"], truths[rules]["rules"], strict=True):
                for figure in ("precision", "lift"):
                    if interval := rule["held_out"][figure]:
                        value = truth["held_out"][figure]["value"]
                        covered[figure] += interval["low"] <= value <= interval["high"]
                        trials[figure] += 1
            low, high = learnt["held_out"]["accuracy_interval"]
            covered["accuracy"] += low <= truths[rules]["held_out"]["accuracy"] <= high
            trials["accuracy"] += 1
        for figure, count in trials.items():
            yield [f"the 95% interval of {figure} covers the truth", covered[figure], count]

    def recoveries(self, runs: int = 50) -> Iterator[list[object]]:
        for rule in RULES:
            unseen = self.write(planted(rule, 0), -runs, 5000, "unseen.csv")
            recovered = 0
            for seed in range(runs):
                is_one_test = self.learn(planted(rule), seed)["size"] == 1
                recovered += is_one_test and self.run("eval", self.model, unseen)["accuracy"] > 0.99
            yield [f"`{rule}` is recovered at 10% noise", recovered, runs]

    def leaks(self, runs: int = 50) -> Iterator[list[object]]:
        def kinds(make: Maker, seed: int) -> set[str]:
            return {leak["kind"] for leak in self.learn(make, seed)["leaks"]}

        for name, (make, expected) in LEAKS.items():
            caught = sum(bool(kinds(make, seed) & expected) for seed in range(runs))
            yield [f"a leak is caught: {name}", caught, runs]
        alarms = sum(bool(kinds(planted(rule), seed)) for rule in RULES for seed in range(runs))
        yield ["a leak is reported where there is none", alarms, runs * len(RULES)]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        simulation = Simulation(Path(scratch))
        parts = (
            simulation.false_findings,
            simulation.false_claims,
            simulation.coverage,
            simulation.recoveries,
            simulation.leaks,
        )
        rows = (
            [what, f"{n} of {runs}", f"{n / runs:.1%}"]
            for part in parts
            for what, n, runs in part()
        )
        print_table(["simulation", "runs", "share"], rows)


if __name__ == "__main__":
    main()
