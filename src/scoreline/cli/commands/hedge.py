from scoreline.cli.betting import Bookmakers
from scoreline.cli.given import EITHER, Given, InPlay
from scoreline.cli.match import Match
from scoreline.cli.options import Data, Fitting, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.report.text.bets import hedge_text


def run(
    *paths: Paths,
    bet: tuple[str, ...] = (),
    offer: tuple[str, ...] = (),
    bookmakers: Bookmakers = Bookmakers(),
    paper: bool = False,
    given: Given = Given(),
    match: Match = Match(),
    in_play: InPlay = InPlay(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Find the stakes that level your bets on a match, before it or in play, and the fair cash-out.

    Examples: `scoreline hedge --bet "10 on home @ 3.5" --offer "lay home @ 2.1"`,
    `scoreline hedge --home Arsenal --away Chelsea --minute 60 --score 1-0 --offer "lay home @ 1.3"`

    Parameters
    ----------
    bet
        A bet that you hold, as in "lay 10 on draw @ 3.4 smarkets". Repeat it for each. Without
        this, your recorded open bets on the match.
    offer
        A price that you can take, as in "under 2.5 @ 1.9". Repeat it for each. Without this, the
        data's prices before the match.
    paper
        Take your recorded paper bets, and not the real ones.
    """
    from scoreline.analysis.fixtures import fixture_of
    from scoreline.analysis.hedges import (
        current_prices,
        hedge_rows,
        typed_bets,
        with_recorded_rates,
    )
    from scoreline.betting.hedging import cash_out, hedge
    from scoreline.betting.ledger.bets import Bets
    from scoreline.betting.positions import any_score
    from scoreline.betting.strategy import EVERY_PRICE
    from scoreline.teams import resolve

    strategy = bookmakers.strategy(EVERY_PRICE)
    forecast, history, home, away = given.forecast(), None, "home", "away"
    if match.named or paths or not bet:
        if not (match.home and match.away):
            raise SettingError("Name the match with --home and --away, or give --bet and --offer.")
        history = data.load(paths, recent=True).history
        home, away = (resolve(team, history.teams) for team in (match.home, match.away))
    sides = (home, match.home or home), (away, match.away or away)
    position = typed_bets(bet, sides, strategy, staked=True)[1]
    if history is not None:
        position = position or Bets(data.opened()).position(history, home, away, paper=paper)
        if not position:
            raise SettingError(f"Your record has no open bet on goals in {home} v {away}.")
    strategy = with_recorded_rates(strategy, position, bookmakers.given().get("commission", {}))
    names, offers = typed_bets(offer, sides, strategy, staked=False)
    if history is not None:
        if not offers and in_play.minute is None:
            (names, offers), notes = current_prices(history, home, away, strategy)
            note(*notes)
        if forecast is None:
            fit = fitting.fitted(history)
            forecast = fit.predict(fixture_of(fit, history, home, away, match.neutral))
    elif forecast is None and not offers:
        raise SettingError(f"A hedge needs an --offer, and a cash-out needs a forecast. {EITHER}")
    scores = in_play.applied(any_score() if forecast is None else forecast)
    if in_play.minute is not None:
        note(f"{in_play} Every line counts the goals already scored.")
    fair = None if forecast is None else cash_out(position, scores)
    outlay = sum(one.liability - one.banked for one in position)
    found = hedge(position, offers, scores) if offers else None
    output.emit(hedge_rows(found, names, fair), lambda rows: hedge_text(rows, found, fair, outlay))
