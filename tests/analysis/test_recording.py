from unittest.mock import Mock

import polars as pl
import pytest
from auditing.worlds import registered, world
from betting.sheets import SHARP, book, history

import scoreline as sl
from scoreline.analysis import tips, value

FRIDAY = "2023-09-01T18:00"


@pytest.fixture
def friday():
    return world(seasons=3).history.as_of(FRIDAY)


def test_tips_are_recorded_once(friday):
    found = sl.value(friday, plan=registered())
    first, *rest = found.tips["ref"]
    assert found.record(first).numbers == (1,)
    again = sl.value(friday, plan="p")
    assert again.tips["ref"].to_list() == rest
    assert again.tips["stake"].to_list() == pytest.approx(found.tips["stake"][1:].to_list())
    assert again.record(first).repeats == 1
    assert len(again.record().numbers) == len(rest)
    assert found.record().numbers == sl.value(friday, plan="p").record().numbers == ()
    terms = "home", "selection", "line", "bookmaker", "odds", pl.col("stake").round(2)
    assert sl.Bets().recorded().select(terms).equals(found.tips.select(terms))


def test_a_recorded_tip_still_covers_the_same_bet_in_another_market(monkeypatch):
    monkeypatch.setattr(tips, "untested", lambda _: pl.lit(None, pl.String))
    monkeypatch.setattr(value, "checklist", lambda _, plan, **__: Mock(go=True, plan=plan))
    books = [
        book("pinnacle", SHARP),
        book("pinnacle", (2.5, 1 / 0.6), "handicap", -0.5),
        book("bet365", (2.75, 3.4, 2.55)),
        book("bet365", (2.7, 1.45), "handicap", -0.5),
    ]
    known = history(*books, status="scheduled").as_of("2024-08-17T10:00")
    plan = registered(competitions=known.matches["competition"][-1])
    found = sl.value(known, plan=plan)
    assert "covered by other bets" in found.rows["reason"] and found.record().numbers == (1,)
    assert sl.value(known, plan=plan).tips.is_empty()


def test_a_no_bet_row_needs_a_stake(friday):
    found = sl.value(friday, "sharp")
    one, two = found.rows["ref"][:2]
    for chosen, cause in (([f"{one}=5", two], "your own stake"), ("aaaaa=5", "No rows")):
        with pytest.raises(sl.SettingError, match=cause):
            found.record(chosen)
    assert sl.Bets().recorded().is_empty()
    assert found.record({one: 5}).numbers == (1,) and found.record({one: 7}).numbers == ()


@pytest.mark.parametrize("model", ["poisson", "blend"])
def test_team_news_moves_that_match_alone(friday, model):
    before = sl.value(friday, model).rows.filter(market="1x2", selection="home")
    team = before["home"][0]
    after = sl.value(friday, model, attack={team: -0.2}).rows.filter(market="1x2", selection="home")
    ratio = after["fair_odds"] / before["fair_odds"]
    assert ratio[0] > 1.05 and ratio[1:].to_list() == pytest.approx([1] * (len(ratio) - 1))


def test_team_news_voids_a_go(friday):
    news = {friday.teams[0]: 0.1}
    found = sl.value(friday, plan=registered(model="poisson"), defence=news)
    assert "without team news" in found.headline and found.tips.is_empty()
    with pytest.raises(sl.SettingError, match="sharp price"):
        sl.value(friday, "sharp", attack=news)


def test_the_command_leads_with_the_bets_and_records_them(run, tmp_path):
    world(seasons=3).write(file := tmp_path / "league.csv")
    registered()
    code, out, notes = run("value", file, "--plan", "p", "--as-of", FRIDAY, "--record", "tips")
    bets, others = out.split("Other prices")
    assert code == 0 and "NO BET" not in bets and "NO BET" in others
    assert f"Added {bets.count(' BET')} bets" in notes


def test_flat_tips_pass_through_the_rule(friday, monkeypatch):
    monkeypatch.setattr(tips, "untested", lambda _: pl.lit(None, pl.String))
    monkeypatch.setattr(value, "checklist", lambda _, plan, **__: Mock(go=True, plan=plan))
    flat = sl.value(friday, plan=registered(stakes=sl.Flat(0.02))).tips
    longest = flat["odds"].max()
    assert flat.height > 1 and set(flat["stake"]) == {20}
    short = registered("q", stakes=sl.Flat(0.02), rule=lambda _, offers: pl.col("odds") < longest)
    found = sl.value(friday, plan=short)
    assert found.tips["ref"].to_list() == flat.filter(pl.col("odds") < longest)["ref"].to_list()
    assert "refused by the rule" in found.rows["reason"]
