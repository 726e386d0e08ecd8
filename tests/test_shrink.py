"""`thenwhat shrink`, with real test commands."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"
HAS_CAUSE = 'grep -qx "line 17" "$1" && grep -qx "line 150" "$1"'
CAUSE = [["line 17", "line 150"]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with an input of 200 lines."""
    (tmp_path / "work").mkdir()
    (tmp_path / "temp").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    Path("in.txt").write_text("".join(f"line {number}\n" for number in range(200)))
    return tmp_path / "work"


def shell(script):
    return ["--", "sh", "-c", script, "sh"]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, check=False)
    return state.stdout.strip()[:1] not in (b"", b"Z")


def test_the_result_is_saved_and_nothing_else_is_touched(cli, folder):
    before = Path("in.txt").read_bytes()
    script = f'echo >> {folder}/calls; [ ! -e junk ] && touch junk && {HAS_CAUSE} && echo x > "$1"'
    result = cli.json("shrink", "in.txt", *shell(script))
    assert (result["causes"], result["complete"]) == (CAUSE, True)
    assert result["tests"] == len(Path("calls").read_text())
    assert Path("in.shrunk.txt").read_text() == "line 17\nline 150\n"
    assert Path("in.txt").read_bytes() == before
    assert {path.name for path in folder.iterdir()} == {"calls", "in.txt", "in.shrunk.txt"}
    assert not list((folder.parent / "temp").iterdir())


@pytest.mark.parametrize(
    ("flags", "script"),
    [
        (["--expect-exit", 3], f"{HAS_CAUSE} && exit 3"),
        (["--expect-output", "^bo+m$"], f"echo first; {HAS_CAUSE} && echo boom >&2; exit 1"),
        (["--expect-signal", "usr1"], f"{HAS_CAUSE} && kill -USR1 $$"),
        (["--expect-signal", "any"], f"{HAS_CAUSE} && sh -c 'kill -TERM $$'; exit $?"),
        (["--stdin"], "cat > copy; [ $# = 0 ] && set copy && " + HAS_CAUSE),
        (["--jobs", 4], HAS_CAUSE),
        (["--here"], f"touch made; {HAS_CAUSE}"),
        (["--algorithm", "published"], HAS_CAUSE),
        ([], "set in.txt; " + HAS_CAUSE),
        ([], "set {}; " + HAS_CAUSE),
    ],
)
def test_ways_to_run_and_to_fail(cli, flags, script):
    assert cli.json("shrink", "in.txt", *flags, *shell(script))["causes"] == CAUSE
    assert Path("made").exists() == ("--here" in flags)


def test_relative_paths_work_in_the_command_and_in_its_scripts(cli):
    Path("tools").mkdir()
    Path("tools/wanted").write_text("line 17\n")
    Path("../also").write_text("line 150\n")
    Path("tools/check").write_text('#!/bin/sh\ngrep -qxf tools/wanted "$2" && grep -qxf "$1" "$2"')
    Path("tools/check").chmod(0o755)
    assert cli.json("shrink", "in.txt", "--", "tools/check", "../also", "{}")["causes"] == CAUSE


@pytest.mark.parametrize(("database", "is_named"), [("app.db", False), ("data/app.db", True)])
def test_each_run_finds_a_file_as_the_user_left_it(cli, database, is_named):
    Path("data").mkdir()
    Path(database).write_text("line 17\n")
    Path("check.sh").write_text(
        f'cat "$1" >> {database}; [ $(grep -cx "line 17" {database}) = 2 ] && grep -qx "line 150" "$1"'
    )
    command = ["sh", "check.sh", "{}", *([database] if is_named else [])]
    assert cli.json("shrink", "in.txt", "--jobs", 2, "--", *command)["causes"] == CAUSE
    assert Path(database).read_text() == "line 17\n"


def test_a_script_in_another_folder_finds_its_modules(cli):
    Path("app").mkdir()
    Path("app/helper.py").write_text("ZERO = 0\n")
    Path("app/main.py").write_text("import helper\nprint(1)\n1 / helper.ZERO\n")
    result = cli.json("shrink", "app/main.py", "--expect-output", "ZeroDiv", "--", sys.executable)
    assert result["causes"] == [["import helper", "1 / helper.ZERO"]]


def test_a_file_name_stays_text_inside_a_script(cli):
    name = Path("in.txt").rename("a b;$(touch ran).txt")
    assert cli.json("shrink", name, "--here", *shell("set {}; " + HAS_CAUSE))["causes"] == CAUSE
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("unit", "contents", "wanted", "result"),
    [
        ("lines", b"a\r\n\xff\x00b\r\nc", b"\x00b", b"\xff\x00b\r\n"),
        ("lines", b"a\nb\nlast", b"last", b"last"),
        ("lines", "a\nb\nc\n".encode("utf-16"), b"b", "b\n".encode("utf-16")),
        ("words", b"one two\tthree\n", b"two", b"two\t"),
        ("characters", "naïve".encode(), b"\xaf", "ï".encode()),
    ],
)
def test_bytes_are_preserved(cli, unit, contents, wanted, result):
    Path("in.txt").write_bytes(contents)
    script = f"import sys; sys.exit({wanted!r} not in open(sys.argv[1], 'rb').read())"
    cli.run("shrink", "in.txt", "--unit", unit, "--out", "out", "--", sys.executable, "-c", script)
    assert Path("out").read_bytes() == result


def test_hangs_are_killed_with_all_that_they_started(cli, folder):
    Path("in.txt").write_text("a\nb\n")
    script = f'sleep 300 & echo $! >> {folder}/pids; grep -q a "$1" || wait'
    slow = cli.json("shrink", "in.txt", *shell(script))
    assert slow["causes"] == [["a"]] and slow["timeouts"] >= 1
    hangs = 'grep -q a "$1" && sleep 300'
    hang = cli.json("shrink", "in.txt", "--expect-timeout", "1s", *shell(hangs))
    assert hang["causes"] == [["a"]]
    wait_for(lambda: not any(map(is_running, Path("pids").read_text().split())))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_shrink_keeps_its_best_and_resumes(cli, folder, stop):
    for name in ("calls", "pid", "stall"):
        Path(name).touch()
    stall = "[ -e stall ] && [ $(wc -l < calls) = 8 ] && echo $$ > pid && exec sleep 300"
    script = f"cd {folder}; {stall}; echo >> calls; {HAS_CAUSE}"
    arguments = ["in.txt", "--timeout", "5m", *shell(script)]
    with subprocess.Popen([cli.path, "shrink", *arguments], stdout=subprocess.PIPE) as process:
        wait_for(Path("pid").read_text)
        process.send_signal(stop)
        assert (b"Cut short" in process.stdout.read()) == (stop == signal.SIGINT)
    wait_for(lambda: not is_running(Path("pid").read_text().strip()))
    wait_for(lambda: not list((folder.parent / "temp").iterdir()))
    assert set(CAUSE[0]) < set(Path("in.shrunk.txt").read_text().splitlines()[:199])

    Path("stall").unlink()
    resumed = cli.json("shrink", *arguments)
    assert (resumed["causes"], resumed["resumed"]) == (CAUSE, 8)
    assert resumed["tests"] + 8 == cli.json("shrink", *arguments)["tests"]


def test_answers_about_another_test_are_not_reused(cli):
    cut = cli.json("shrink", "in.txt", "--max-tests", 5, *shell(HAS_CAUSE))
    assert (cut["tests"], cut["complete"]) == (5, False)
    other = cli.json("shrink", "in.txt", "--", "grep", "-qx", "line 3")
    assert (other["causes"], other["resumed"]) == ([["line 3"]], 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["in.txt", *shell("echo oops; exit 7")], ["ran:", "oops", "add --expect-exit 7"]),
        (["in.txt", "--", "./absent"], ["cannot run", "absent"]),
        (["absent.txt", "--", "true"], ["absent.txt"]),
        (["in.txt", "--out", "./in.txt", "--", "true"], ["is an input"]),
        (["in.txt", "--expect-output", "(", "--", "true"], ["unclosed group"]),
    ],
)
def test_errors_name_the_cause(cli, folder, arguments, words):
    message = cli.run("shrink", *arguments, status=2).stderr
    assert all(word in message for word in words), message
    assert [path.name for path in folder.iterdir()] == ["in.txt"]


def test_lines_cannot_steer_the_terminal(cli):
    Path("in.txt").write_text("plain\n\x1b[2Jboom\n")
    assert "\x1b" not in cli.run("shrink", "in.txt", "--", "grep", "-q", "boom").stdout


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 command")
@pytest.mark.parametrize("flags", [[], ["-bail"]])
def test_a_sqlite_script_comes_down_to_the_statements_that_break_a_constraint(cli, flags):
    script = subprocess.check_output([sys.executable, EXAMPLES / "sqlite_script.py"], text=True)
    Path("load.sql").write_text(script)
    expect = ["--stdin", "--expect-output", "UNIQUE constraint"]
    result = cli.json("shrink", "load.sql", *expect, "--", "sqlite3", *flags)
    assert result["causes"] == [[line for line in script.splitlines() if "users" in line]]
    assert result["tests"] < 100


@pytest.mark.parametrize(
    ("case", "flags"),
    [("--kind=depends", []), ("--kind=flaky", ["--flaky"]), ("--causes=3", ["--all"])],
)
def test_simulated_cases(cli, shared, case, flags):
    subprocess.run([sys.executable, shared / "shrink_cases.py", "make", ".", case], check=True)
    result = cli.json("shrink", "input.txt", *flags, "--", "./test")
    assert sorted(result["causes"]) == sorted(json.loads(Path("expected.json").read_text()))
    assert result["complete"]
    assert result["tests"] == len(Path("calls.log").read_text().splitlines())
