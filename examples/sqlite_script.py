"""Print a simulated SQLite script of 2,000 statements, a few of which break a constraint.

Usage: python examples/sqlite_script.py [SEED] > load.sql
"""

import random
import sys

STATEMENTS = 2000
TABLES = 20
CAUSE = [
    "CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT);",
    "INSERT INTO users VALUES (1, 'ada@example.com');",
    "CREATE UNIQUE INDEX one_each ON users (email);",
    "INSERT INTO users VALUES (2, 'Ada@example.com');",
    "UPDATE users SET email = lower(email);",
]


def harmless(rng: random.Random, count: int) -> list[str]:
    """Statements that make and use other tables, now and then inside a transaction."""
    lines: list[str] = []
    tables, in_transaction = 0, False
    for row in range(count):
        table, value = f"t{rng.randrange(max(tables, 1))}", rng.randrange(1000)
        if tables == 0 or (tables < TABLES and rng.random() < 0.02):
            lines.append(f"CREATE TABLE t{tables} (id INTEGER PRIMARY KEY, value INTEGER);")
            tables += 1
        elif rng.random() < (0.2 if in_transaction else 0.02):
            lines.append("COMMIT;" if in_transaction else "BEGIN;")
            in_transaction = not in_transaction
        else:
            insert = f"INSERT INTO {table} VALUES ({row}, {value});"
            update = f"UPDATE {table} SET value = value + {row} WHERE value < {value};"
            delete = f"DELETE FROM {table} WHERE value = {value};"
            lines.append(rng.choice([insert, insert, update, delete]))
    return lines


def script(seed: int) -> str:
    rng = random.Random(seed)
    lines = harmless(rng, STATEMENTS - len(CAUSE))
    places = sorted(rng.sample(range(STATEMENTS), len(CAUSE)))
    for place, statement in zip(places, CAUSE, strict=True):
        lines.insert(place, statement)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(script(int(sys.argv[1]) if len(sys.argv) > 1 else 0), end="")
