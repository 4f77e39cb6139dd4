import os
import shutil
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import scoreline as sl

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WIDTHS = 320, 390, 820, 1280
HOSTILE = [
    "<script>window.hit=1</script>",
    '"><img src=x onerror=window.hit=1>',
    "</text></svg><b>",
    "$x^{2$ \\frac",
    "{{ 7*7 }} {% x %}",
    "W" * 70,
    "横浜F・マリノス",
    "Dog & Duck\u202e",
]


@pytest.fixture(scope="module")
def tab():
    """Closed after each module: Playwright keeps an event loop running, which others would meet."""
    program = shutil.which("chromium")
    if not program:
        stop = pytest.fail if os.environ.get("SCORELINE_REQUIRE_DATA") else pytest.skip
        stop("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET).new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Open a file, or some text. Any console message or further request fails the test."""
    events = []
    listeners = {
        "console": lambda message: events.append(message.text),
        "pageerror": lambda error: events.append(str(error)),
        "request": lambda asked: asked.url == path.as_uri() or events.append(asked.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(media="null", color_scheme="light")
    path = tmp_path / "visited.html"

    def visit(page):
        nonlocal path
        path = page if isinstance(page, Path) else tmp_path / "visited.html"
        if path is not page:
            path.write_text(page, "utf-8")
        tab.goto(path.as_uri())
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert events == []


@pytest.fixture
def faults(visit):
    """What is wrong with a page's text on a phone, a tablet and a desktop."""
    script = Path(__file__).with_name("faults.js").read_text()

    def faults(html, widths=WIDTHS):
        tab, found = visit(html), []
        for width in widths:
            tab.set_viewport_size({"width": width, "height": 800})
            found += [f"{width}: {fault}" for fault in tab.evaluate(script)]
        return found

    return faults


@pytest.fixture
def barriers(visit):
    """What axe finds against a page's accessibility: light on a desktop, and dark on a phone."""
    from axe_playwright_python.sync_playwright import Axe

    check = "options => axe.run(options).then(found => found.violations)"

    def barriers(html):
        tab, found = visit(html), []
        tab.evaluate("document.querySelector('main details')?.setAttribute('open', '')")
        tab.evaluate(Axe().axe_script)
        again = {"runOnly": ["color-contrast", "target-size", "link-in-text-block"]}
        for scheme, width, rules in (("light", 1280, {}), ("dark", 390, again)):
            tab.emulate_media(color_scheme=scheme)
            tab.set_viewport_size({"width": width, "height": 800})
            for rule in tab.evaluate(check, rules | {"resultTypes": ["violations"]}):
                found.append(f"{scheme}: {rule['id']}: {rule['nodes'][0]['html'][:200]}")
        tab.emulate_media(color_scheme="light")
        return found

    return barriers


@pytest.fixture(scope="session")
def sheet():
    """A home-made sheet: a round each Sunday, the last two without scores."""

    def sheet(teams, rounds=9, rate=2.5):
        rng, turn, rows = np.random.default_rng(1), list(teams), []
        for week in range(rounds):
            for k in range(len(teams) // 2):
                home, away = (turn[k], turn[-1 - k])[:: -1 if week % 2 else 1]
                score = "{}-{}".format(*rng.poisson(rate, 2)) if week < rounds - 2 else None
                rows.append((date(2025, 9, 7) + timedelta(weeks=week), home, score, away))
            turn = [turn[0], turn[-1], *turn[1:-1]]
        return pl.DataFrame(rows, ["Date", "Home", "Score", "Away"], orient="row")

    return sheet


@pytest.fixture(scope="session")
def hostile(sheet):
    return sl.read(sheet(HOSTILE).with_columns(Competition=pl.lit("</title><i>$League$")))


@pytest.fixture(scope="session")
def leicester():
    """The sample's page in February 2016, with the history and fit behind it."""
    history = sl.sample().as_of("2016-02-06")
    fit = sl.Dynamic().fit(history)
    return sl.league_report(history, fit, runs=5_000), history, fit


@pytest.fixture(scope="session")
def world():
    return cache(lambda **settings: sl.synth(**{"seasons": 3, "teams": 10} | settings).history)
