"""`watch` at the end of a pipe that stays open."""

import json
import queue
import signal
import subprocess
import threading
import time

import pytest

# No test waits this long unless it is about to fail.
PATIENCE = 30


class Watcher:
    """A running `watch`, with the alerts that it has printed."""

    def __init__(self, command):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(command, text=True, **pipes)
        self.alerts = queue.Queue()
        threading.Thread(target=lambda: [*map(self.alerts.put, self.process.stdout)]).start()

    def send(self, *lines):
        print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def alert(self):
        return json.loads(self.alerts.get(timeout=PATIENCE))

    def stop(self, how):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE), self.process.stderr.read()


@pytest.fixture
def watch(cli, tmp_path):
    watchers = []

    def start(condition, *flags, **reading):
        rules = [{"label": 1, "condition": condition}]
        model = {"labels": ["fine", "bad"], "form": "rules", "rules": rules, "otherwise": 0}
        path = tmp_path / "model.json"
        path.write_text(json.dumps({"thenwhat_model": 1, "model": model, "reading": reading}))
        watchers.append(Watcher([cli.path, "watch", path, *flags]))
        return watchers[-1]

    yield start
    for watcher in watchers:
        watcher.process.kill()


def test_an_alert_comes_with_its_evidence_while_the_stream_is_open(watch):
    watcher = watch("order > cancel")
    watcher.send("case,event,time", "7,order,2025-03-04 09:00", "8,cancel,2025-03-04 09:01")
    watcher.send("not a row", "7,cancel,2025-03-04 09:02")
    assert watcher.alert() == {
        "case": "7",
        "prediction": "bad",
        "cause": "event",
        "time": "2025-03-04T09:02:00Z",
        "rule": 1,
        "condition": "order > cancel",
        "evidence": [
            {"event": "order", "time": "2025-03-04T09:00:00Z"},
            {"event": "cancel", "time": "2025-03-04T09:02:00Z"},
        ],
    }
    status, notes = watcher.stop(signal.SIGINT)
    assert status == 0 and "line 4" in notes and "1 alert from 3 events in 2 cases" in notes


def test_a_deadline_fires_in_a_quiet_log(watch):
    templates = ["job <*> began", "job <*> ended"]
    condition = '"job <*> began" > no "job <*> ended" within 500ms'
    watcher = watch(condition, case_pattern=r"job (\d+)", templates=templates)
    watcher.send(*(f"2025-03-04 09:00:00 job {line}" for line in ["1 began", "1 ended", "2 began"]))
    alert = watcher.alert()
    assert (alert["case"], alert["cause"]) == ("2", "deadline")


def test_a_message_that_fits_no_template_is_noted(watch):
    watcher = watch('"job <*> began"', case_pattern=r"job (\d+)", templates=["job <*> began"])
    watcher.send("INFO job 1 began", "job 2 began")
    assert watcher.alert()["case"] == "2"
    assert '"INFO job <*> began"' in watcher.stop(signal.SIGINT)[1]


def test_an_idle_case_expires_without_times_and_after_half_a_line(watch):
    watcher = watch("open and not close", "--expire", "200ms", case="id", event="do")
    watcher.send('en"}')
    watcher.send('{"id": 1, "do": "open"}')
    alert = watcher.alert()
    assert (alert["case"], alert["cause"]) == ("1", "end")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_case_survives_a_restart(watch, tmp_path, how):
    state = tmp_path / "watch.state"
    flags = ["a > b", "--state", state, "--save-every", "10ms" if how == signal.SIGKILL else "1h"]
    first = watch(*flags)
    first.send("case,event", "1,a", "2,a", "2,b")
    assert first.alert()["case"] == "2"
    while how == signal.SIGKILL and not (state.exists() and b"2,b" in state.read_bytes()):
        assert first.process.poll() is None
        time.sleep(0.01)
    first.stop(how)
    second = watch(*flags)
    second.send("2,b", "1,b")
    assert second.alert()["case"] == "1"


def test_formats_that_are_not_lines_are_refused(watch):
    watcher = watch("a")
    watcher.send('<?xml version="1.0"?><log>')
    assert watcher.process.wait(PATIENCE) == 2
    assert "xes cannot be read line by line" in watcher.process.stderr.read()


def test_the_order_of_dates_is_learnt_from_the_stream_or_else_asked_for(watch):
    watcher = watch("a > b")
    watcher.send("case,event,time", "1,a,03/31/2025")
    watcher.send("1,b,04/01/2025")
    assert watcher.alert()["time"] == "2025-04-01T00:00:00Z"
    unsure = watch("a > b")
    unsure.send("case,event,time", "1,a,03/04/2025")
    assert unsure.process.wait(PATIENCE) == 2
    assert "month-first" in unsure.process.stderr.read()
