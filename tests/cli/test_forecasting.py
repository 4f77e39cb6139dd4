import io
import json
import subprocess
import sys

import polars as pl
import pytest
from leagues import england, round_robin, table

import scoreline as sl

HOSTILE = ["=1+1", "<b>x</b>", "[red]x", "O'Neil; --"]


def frame(text):
    return pl.read_csv(io.StringIO(text))


@pytest.fixture
def league(tmp_path):
    path = tmp_path / "league.csv"
    table([*round_robin(HOSTILE, laps=2), (*HOSTILE[:2], None, None)]).write_csv(path)
    return path


def test_predict_gives_the_librarys_figures_for_the_next_round(run, data):
    files = england(data, "2223", "2324")
    options = "--as-of", "2024-03-01", "--model", "dixon-coles"
    code, out, err = run("predict", *files, *options, "--format", "csv")
    assert code == 0 and "half-life 365 days (ξ = 0.00190" in err
    printed, known = frame(out), sl.read(*files).as_of("2024-03-01")
    forecast = sl.DixonColes().fit(known).predict(known.fixtures.head(10))
    assert printed["p_home", "p_draw", "p_away"].to_numpy() == pytest.approx(forecast.outcomes())
    assert "Sat 2 Mar  Brentford" in run("predict", *files, *options)[1]


@pytest.mark.parametrize("model", ["dynamic", "dixon-coles", "elo"])
def test_ratings_rank_only_linked_teams_together(run, data, model):
    files = [data / f"football-data/2425/{code}.csv" for code in ("E0", "E1", "D1")]
    rated = frame(run("ratings", *files, "--model", model, "--format", "csv")[1])
    assert rated["group"].is_sorted()
    assert rated.n_unique(["group", "competition"]) == rated["group"].n_unique() == 3
    assert run("ratings", *files, "--model", model)[1].count("Overall  ") == 3


def test_price_from_typed_rates(run):
    _, out, _ = run("price", "--rates", 2.2425, 1.188, "--rho", -0.1, "--format", "json")
    odds = {(r["market"], r["selection"], r["line"]): r["fair_odds"] for r in json.loads(out)}
    assert odds["Asian handicap", "home", -0.25] == pytest.approx(1.4811, abs=5e-5)
    assert odds["Total goals", "over", 2.75] == pytest.approx(1.5992, abs=5e-5)
    assert "60.3%" in run("price", "--rates", 2.2425, 1.188, "--rho", -0.1)[1]


def test_names_show_as_typed_and_are_inert_in_a_spreadsheet(run, league):
    out = run("ratings", league)[1]
    assert all(name in out for name in HOSTILE)
    assert set(frame(run("ratings", league, "--format", "csv")[1])["team"]) == {
        "'=1+1",
        *HOSTILE[1:],
    }


def test_a_saved_fit_gives_the_same_forecast_but_not_from_the_future(run, league, tmp_path):
    match = "--home", "[red]x", "--away", "=1+1", "--format", "csv"
    saved = tmp_path / "fit.json"
    fresh = run("predict", league, *match, "--save", saved)[1]
    assert run("predict", "--fit", saved, *match)[1] == fresh
    code, _, err = run("predict", league, "--fit", saved, "--as-of", "2023-08-10")
    assert code == 1 and "after the history's moment" in err


@pytest.mark.parametrize(
    "words",
    [
        "predict --output",
        "predict --save",
        "backtest --forecasts",
        "bets backtest --bets",
        "bets backtest --path",
    ],
)
def test_output_never_replaces_an_input(run, league, words):
    before = league.read_bytes()
    code, _, err = run(*words.split(), league, league)
    assert code == 1 and "one of the inputs" in err
    assert league.read_bytes() == before


@pytest.mark.parametrize("content", [None, "", "<html>Not found</html>", "a,b\n1,2\n"])
def test_a_bad_file_gets_one_message(run, tmp_path, content):
    path = tmp_path / "E0.csv"
    if content is not None:
        path.write_text(content)
    code, out, err = run("predict", path)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "E0.csv" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--as-of", "soon"], "not a date"),
        (["--as-of", "2001-01-01"], "no results before"),
        (["--model", "magic"], "dixon-coles"),
        (["--set", "colour=red"], "no setting"),
        (["--half-life", "-3"], "above 0"),
        (["--home", "[red]x"], "both teams"),
        (["--output", "nowhere/x.csv"], "Cannot write"),
        (["--frobnicate"], "Unknown option"),
    ],
)
def test_a_bad_option_is_explained(run, league, options, message):
    code, _, err = run("predict", league, *options)
    assert code and message in err


def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-m", "scoreline", "price", "--rates", "1", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_a_postponed_match_is_not_the_next_round(run, tmp_path):
    rows = ["2024-01-06,A,B,1-0", "2024-01-06,C,D,P-P", "2024-01-20,B,C,2-2", "2024-01-20,D,A,0-1"]
    path = tmp_path / "league.csv"
    path.write_text("\n".join(["date,home,away,score", *rows, "2024-02-03,A,C,"]))
    lines = run("predict", path, "--format", "csv")[1].splitlines()
    assert [line[:21] for line in lines[1:]] == ["2024-02-03,League,A,C"]


def test_a_fixtures_file_of_many_leagues_leaves_the_league_with_results(run, data):
    files = [data / "football-data" / name for name in ("2526/E0.csv", "fixtures_2025-10.csv")]
    code, out, notes = run("table", *files)
    assert code == 0 and out.startswith("Premier League 2025/26")
    assert "have no result" not in notes


def test_overdue_fixtures_are_noted_unless_looking_back(run, data):
    files = data / "football-data/2526/E0.csv", data / "other-fixtures/epl_fixtures_2627.csv"
    assert "fixtures, from 2026-08-21, have no result" in run("table", *files)[2]
    assert "have no result" not in run("table", *files, "--as-of", "2026-08-01")[2]
