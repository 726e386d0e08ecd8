"""Write orders.csv: simulated orders of a web shop, one event a row.

An order ends in a complaint if its address changes after it was packed, if it is not shipped
within three days of payment, or if its card is declined three times. 3% of the outcomes are then
flipped.
"""

import csv
import random
from datetime import datetime, timedelta
from pathlib import Path

ORDERS = 1200
NOISE = 0.03
BROWSING = ["view_item", "search", "add_to_cart", "apply_coupon"]

Events = list[tuple[datetime, str]]


def order(rng: random.Random, start: datetime) -> tuple[Events, bool]:
    """The events of one order in time order, and whether they give cause for complaint."""
    events: Events = []

    def then(name: str, since: datetime, least: float, most: float) -> datetime:
        events.append((since + timedelta(minutes=round(rng.uniform(least, most))), name))
        return events[-1][0]

    now = start
    for name in [*rng.choices(BROWSING, k=rng.randint(0, 4)), "checkout"]:
        now = then(name, now, 1, 9)
    declines = rng.choices([0, 1, 2, 3], [70, 15, 9, 6])[0]
    for _ in range(declines):
        now = then("card_declined", now, 1, 4)
    paid = then("pay", now, 1, rng.choice([4, 1500]))
    packed = then("pack", paid, 120, 1200)
    shipped = then("ship", packed, 60, rng.choices([2400, 6000], [75, 25])[0])
    then("deliver", shipped, 900, 4000)
    is_misdirected = rng.random() < 0.3 and then("change_address", paid, 5, 1000) > packed
    for _ in range(rng.randint(0, 2)):
        then("track", paid, 60, 5000)
    is_late = shipped - paid > timedelta(days=3)
    return sorted(events), is_misdirected or is_late or declines == 3


def main() -> None:
    rng = random.Random(1)
    with Path(__file__).with_suffix(".csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["case_id", "event", "time", "outcome"])
        for number in range(1, ORDERS + 1):
            start = datetime.fromisoformat("2026-03-01") + timedelta(minutes=97 * number)
            events, has_cause = order(rng, start)
            outcome = "complaint" if has_cause != (rng.random() < NOISE) else "fine"
            table.writerows([number, name, f"{at:%Y-%m-%d %H:%M}", outcome] for at, name in events)


if __name__ == "__main__":
    main()
