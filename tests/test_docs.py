"""The examples in the manual and in the docstrings run, and print what they show."""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest

import thenwhat

ROOT = Path(__file__).parent.parent
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


def test_every_command_is_in_the_help_the_reference_and_the_completions(cli):
    commands = re.findall(r"^  ([a-z]+) +[A-Z]", cli.run("--help").stdout, re.MULTILINE)
    reference = (ROOT / "docs/reference.md").read_text()
    completions = cli.run("completions", "fish").stdout
    assert len(commands) > 15
    for command in commands:
        assert f"`{command} " in reference and f'-a "{command}"' in completions
        assert "Example" in cli.run(command, "--help").stdout


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page} links to {target}"


@pytest.mark.parametrize(
    "page", ["README.md", "docs/tutorial.md", "docs/patterns.md", "docs/papers.md"]
)
def test_commands(cli, page):
    path = f"{Path(cli.path).parent}{os.pathsep}{os.environ['PATH']}"
    examples = COMMAND.findall((ROOT / page).read_text())
    assert examples
    for command, shown in examples:
        command = command.replace("cargo run --release --", "thenwhat")
        printed = subprocess.check_output(
            command, shell=True, text=True, env=os.environ | {"PATH": path}
        )
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


def test_python():
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    texts = {page.name: page.read_text().replace("```", "\n") for page in pages}
    runner = doctest.DocTestRunner(optionflags=FLAGS)
    for name, text in (texts | {"thenwhat": thenwhat.__doc__}).items():
        runner.run(doctest.DocTestParser().get_doctest(text, {}, name, name, 0))
    assert runner.failures == 0 < runner.tries
