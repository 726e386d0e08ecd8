"""The HTML report, in real Chromium."""

import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

MARKUP = '<img src=x onerror="document.title=1"></style>&amp;'
LONG = "A very long name of an event_" + "x" * 150


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page at a phone's width, and checks that it fits and loads nothing."""

    def open_page(path, **options):
        page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True, **options)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    return open_page


def write_table(path, cases):
    def cell(text):
        return '"' + text.replace('"', '""') + '"'

    rows = [
        f"secret-{number},{cell(event)},{cell(label)}\n"
        for number, (label, events) in enumerate(cases)
        for event in events
    ]
    path.write_text("case_id,event,label\n" + "".join(rows))
    return path


def test_the_page_opens_with_the_answer_and_draws_each_rule(cli, orders, visit, tmp_path):
    path = tmp_path / "page.html"
    printed = cli.run("learn", orders, "--report", path).stdout
    page = visit(path)
    assert page.inner_text("h1") == printed.splitlines()[0]
    assert page.locator("article").count() == len(cli.json("learn", orders)["rules"])
    for part in (".step.absent", ".timeline .marked", ".matrix", ".bars"):
        assert page.locator(part).first.is_visible()
    assert page.locator(".model th").bounding_box()["height"] < 50
    assert page.inner_text("pre").startswith("thenwhat learn ")
    assert page.pdf().startswith(b"%PDF")


def test_dark_mode_is_light_on_dark(cli, orders, orders_model, visit, tmp_path):
    cli.run("report", orders_model, orders, "--out", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", color_scheme="dark")
    red = "name => +getComputedStyle(document.body)[name].match(/\\d+/)[0]"
    assert page.evaluate(red, "color") - page.evaluate(red, "backgroundColor") > 150


@pytest.mark.parametrize(
    "command", [["learn"], ["learn", "--form", "scorecard"], ["top", "--target", MARKUP]]
)
def test_names_stay_text_and_ids_stay_out(cli, visit, tmp_path, command):
    cases = [(MARKUP, [MARKUP, LONG]), (LONG, [LONG, MARKUP])] * 50
    path = tmp_path / "page.html"
    cli.run(*command, write_table(tmp_path / "names.csv", cases), "--report", path)
    page = visit(path)
    assert page.locator("img").count() == 0
    assert MARKUP in page.locator(".step").all_inner_texts()
    assert "secret" not in path.read_text()


def test_ids_are_shown_when_asked_for(cli, tmp_path):
    table = write_table(tmp_path / "events.csv", [("x", "ab"), ("y", "ba")] * 50)
    cli.run("learn", table, "--report", tmp_path / "page.html", "--details")
    assert "secret" in (tmp_path / "page.html").read_text()


def test_forty_labels_fit(cli, visit, tmp_path):
    cases = [(f"label {n}", ["start", f"e{n}"]) for n in range(40)] * 30
    path = tmp_path / "page.html"
    cli.run("learn", write_table(tmp_path / "many.csv", cases), "--report", path)
    assert visit(path).locator(".matrix td.right").count() == 40


def test_nothing_found_has_a_page(cli, visit, tmp_path):
    rng = random.Random(0)
    cases = [(rng.choice("xy"), rng.choices("abc", k=5)) for _ in range(200)]
    path = tmp_path / "page.html"
    cli.run("learn", write_table(tmp_path / "noise.csv", cases), "--report", path)
    assert visit(path).inner_text("h1").startswith("Nothing found")
