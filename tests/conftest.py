"""Fixtures for the tests that use thenwhat as its users do."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption("--spark", action="store_true", help="run the tests on Spark too")


class Command:
    """The built `thenwhat` command."""

    def __init__(self, path):
        self.path = path

    def run(self, *args, status=0, **options):
        """Run it, check its exit status, and return the finished process."""
        done = subprocess.run(
            [self.path, *map(str, args)], capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, command, *args, **options):
        """Run it with --json and return the object that it printed."""
        return json.loads(self.run(command, "--json", *args, **options).stdout)


def build_command():
    """Build the command, so that it is neither missing nor stale, and return its path."""
    # With --workspace, the dependencies are those that `cargo test` has built already.
    build = ["cargo", "build", "--locked", "--workspace", "--bin", "thenwhat"]
    as_json = "--message-format=json-render-diagnostics"
    lines = subprocess.check_output([*build, as_json], cwd=ROOT, text=True).splitlines()
    (path,) = filter(None, (json.loads(line).get("executable") for line in lines))
    return path


@pytest.fixture(scope="session")
def cli():
    """The command that $THENWHAT names, or else the one that this tree builds."""
    return Command(os.environ.get("THENWHAT") or build_command())


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def orders():
    """The simulated event table that the repository ships."""
    return ROOT / "examples/orders.csv"


@pytest.fixture(scope="session")
def orders_model(cli, orders, tmp_path_factory):
    """The file of the rules that are learnt from it."""
    path = tmp_path_factory.mktemp("orders") / "model.json"
    cli.run("learn", orders, "--out", path)
    return path
