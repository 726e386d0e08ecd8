"""Draw the tables of the exact search in docs/benchmarks.md."""

from __future__ import annotations

import matplotlib.pyplot as plt
from common import ROOT

PAGE = ROOT / "docs/benchmarks.md"


def searches(peer: str) -> list[list[str]]:
    """The rows of the table that has a column for `peer`, without its header and its mean."""
    table = next(part for part in PAGE.read_text().split("\n\n") if f"| {peer} s |" in part)
    return [line.strip("| ").split(" | ") for line in table.splitlines()[2:-1]]


def main() -> None:
    figure, panels = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
    for panel, peer in zip(panels, ["baseline", "pycspade"], strict=True):
        rows = searches(peer)[::-1]
        names = [f"{data}, {target}, {length}" for data, target, length, *_ in rows]
        theirs, ours = ([float(row[column]) for row in rows] for column in (3, 4))
        panel.hlines(names, ours, theirs, color="lightgrey", zorder=0)
        panel.scatter(ours, names, label="thenwhat")
        panel.scatter(theirs, names, label=peer, marker="s")
        panel.set(xscale="log", xlabel="seconds, whole process, one thread")
        panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    figure.savefig(PAGE.with_name("search.png"), dpi=90)


if __name__ == "__main__":
    main()
