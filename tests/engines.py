"""The three SQL engines behind one interface: load rows into a table, and run a query."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb


class Embedded:
    """DuckDB or SQLite."""

    def __init__(self, connection):
        self.connection = connection

    def load(self, rows, time_type, table="events", columns=("case_id", "event", "time")):
        self.connection.execute(create(table, columns, time_type, drop=True))
        self.connection.execute(create(table, columns, time_type))
        values = ", ".join(["(?, ?, ?, ?)"] * len(rows))
        cells = [cell for place, row in enumerate(rows) for cell in (*row, place)]
        self.connection.execute(f"INSERT INTO {quoted(table)} VALUES {values}", cells)

    def query(self, sql):
        return [list(row) for row in self.connection.execute(sql).fetchall()]


class Postgres:
    """A server on a private socket, reached through psql."""

    def __init__(self, psql):
        self.psql = psql

    def load(self, rows, time_type, table="events", columns=("case_id", "event", "time")):
        def cell(value):
            return "" if value is None else quoted(str(value))

        lines = (",".join(map(cell, (*row, place))) + "\n" for place, row in enumerate(rows))
        statements = [create(table, columns, time_type, drop) for drop in (True, False)]
        statements.append(f"COPY {quoted(table)} FROM STDIN (FORMAT csv)")
        self._run(["--command", "; ".join(statements)], "".join(lines))

    def query(self, sql):
        rows = f"SELECT json_agg(json_build_array(case_id, prediction)) FROM ({sql}) AS answer"
        return json.loads(self._run([], rows))

    def _run(self, arguments, text):
        done = subprocess.run(
            [*self.psql, *arguments], input=text.encode(), capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def create(table, columns, time_type, drop=False):
    if drop:
        return f"DROP TABLE IF EXISTS {quoted(table)}"
    case, event, time = map(quoted, columns)
    return f"CREATE TABLE {quoted(table)} ({case} TEXT, {event} TEXT, {time} {time_type}, n INT)"


@contextmanager
def start(dialect):
    if dialect != "postgresql":
        connection = duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:")
        yield Embedded(connection)
        connection.close()
        return
    # Debian keeps the server's programs off the PATH.
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    initdb = shutil.which("initdb", path=os.pathsep.join(folders))
    assert initdb, "these tests need the PostgreSQL server"
    programs = Path(initdb).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        # The server refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--locale=C", "-EUTF8")
        settings = f"-k {folder} -c listen_addresses= -c fsync=off -c jit=off"
        run("pg_ctl", "start", "--options", settings, "--log", f"{folder}/log")
        try:
            address = f"host={folder} user=test dbname=postgres client_encoding=UTF8"
            yield Postgres([programs / "psql", "-XAtq", "--set=ON_ERROR_STOP=1", address])
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
