import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scoreline as sl
from scoreline.errors import SettingError
from scoreline.synthetic import Bookmaker

KEY = ["date", "home"]


def test_a_written_world_reads_back_whole(tmp_path):
    world = sl.synth(2, seasons=2, teams=10, tiers=2, countries=2, unplayed=2)
    world.write(tmp_path / "world.csv")
    both = world.history, sl.read(tmp_path / "world.csv")

    def matches(history):
        return history.matches.drop("match_id", "round", "xg_source").sort(KEY)

    def prices(history):
        named = history.prices.join(history.matches.select("match_id", *KEY), on="match_id")
        return named.drop("match_id").sort(*KEY, "bookmaker", "market", "closing")

    assert_frame_equal(*map(matches, both))
    assert_frame_equal(*map(prices, both), check_exact=True)


def test_a_bookmaker_that_the_layout_lacks_is_refused(tmp_path):
    world = sl.synth(seasons=1, teams=4, bookmakers=[Bookmaker("corner-shop")])
    with pytest.raises(SettingError, match="corner-shop"):
        world.write(tmp_path / "world.csv")
    assert not (tmp_path / "world.csv").exists()


def test_the_command_writes_what_other_commands_read(run, tmp_path):
    league, truth = tmp_path / "league.csv", tmp_path / "truth.csv"
    settings = "--seed", 4, "--seasons", 2, "--teams", 8, "--unplayed", 1
    code, out, _ = run("synth", *settings, "--output", league, "--truth", truth)
    assert (code, out) == (0, "")
    world = sl.synth(4, seasons=2, teams=8, unplayed=1)
    assert_frame_equal(pl.read_csv(league), world.to_frame(), check_dtypes=False)
    assert pl.read_csv(truth)["home_rate"].equals(world.truth["home_rate"])
    assert run("synth", *settings)[1] == league.read_text()

    code, out, _ = run("predict", league, "--format", "csv")
    assert code == 0
    assert set(pl.read_csv(out.encode())["home"]) == set(world.history.fixtures["home"])


def test_the_command_names_a_bad_setting(run):
    code, out, err = run("synth", "--teams", 1)
    assert code != 0
    assert out == ""
    assert "teams must be a whole number from 2 to 40" in err
