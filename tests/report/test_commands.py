import errno
import subprocess
import sys
from pathlib import Path

import pytest

import scoreline as sl


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, sheet):
    monkeypatch.chdir(tmp_path)
    sheet(["Ash", "Elm", "Fir", "Oak"], rounds=5).write_csv("club.csv")


def test_report_writes_the_librarys_page(run):
    code, out, _ = run("report", "club.csv", "--runs", 300, "--title", "Sunday", "-o", "a.html")
    assert (code, out) == (0, "")
    expected = sl.league_report(sl.read("club.csv"), runs=300, title="Sunday").html
    assert Path("a.html").read_text("utf-8") == expected and "<h1>Sunday</h1>" in expected


def test_an_unnamed_page_replaces_only_an_earlier_page(run):
    Path("scoreline-report.html").write_text("mine")
    for _ in range(2):
        assert "scoreline-report-2.html" in run("report", "club.csv", "--runs", 100)[2]
    assert Path("scoreline-report.html").read_text() == "mine"
    assert len([*Path().glob("*.html")]) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "-o", "other.csv"], "Name it other.html"),
        (["report", "-o", "nowhere/a.html"], "no such folder"),
        (["report", "--days", "0"], "days must be"),
        (["report", "--runs", "0"], "runs"),
        (["backtest", "-o", "nowhere/a.html"], "no such folder"),
    ],
)
def test_bad_options_are_named(run, arguments, cause):
    code, _, notes = run(*arguments, "club.csv")
    assert code == 1 and cause in notes


@pytest.mark.parametrize(
    "arguments",
    [["backtest", "--model", "elo"], ["tune", "--model", "elo", "--vary", "k=9,18"], ["checklist"]],
)
def test_an_html_output_is_a_page_and_the_table_still_prints(run, world, arguments):
    world().matches["date", "home", "away", "home_goals", "away_goals"].write_csv("league.csv")
    code, out, _ = run(*arguments, "league.csv", "--output", "page.HTML")
    assert code == 0 and out and "<svg" not in out
    assert "<svg" in Path("page.HTML").read_text("utf-8")


def test_the_demo_ends_with_a_page_and_what_to_type(run):
    Path("scoreline-demo.html").write_text("mine")
    code, out, notes = run("demo", "--model", "elo")
    assert code == 0 and "Leicester City" in out and "The title race" in out
    assert Path("scoreline-demo.html").read_text() == "mine"
    assert "openfootball" in Path("scoreline-demo-2.html").read_text("utf-8")
    assert "scoreline report results.csv" in notes


def test_the_demo_succeeds_in_a_read_only_folder(run, monkeypatch):
    def refuse(*_, **__):  # permissions would not stop root
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "write_text", refuse)
    code, out, notes = run("demo", "--model", "elo")
    assert code == 0 and "The title race" in out and "Read-only file system" in notes


def test_a_forecast_loads_no_drawing_library():
    script = (
        "import sys; from scoreline.cli import main; from scoreline.cli.app import build_app;"
        "build_app(); main(['predict', 'club.csv', '--model', 'poisson']);"
        "print({'matplotlib', 'jinja2'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "Oak" in out and out.endswith("set()\n")


def test_a_table_loads_no_compiler():
    script = (
        "import sys; from scoreline.cli import main; main(['table', 'club.csv']);"
        "print('numba' in sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "Oak" in out and out.endswith("False\n")
