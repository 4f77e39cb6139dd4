from dataclasses import replace

from scoreline.cli.betting import Betting, Source
from scoreline.cli.options import Data, News, Paths
from scoreline.cli.output import Output
from scoreline.cli.recording import note_recorded
from scoreline.cli.terminal import note, progress
from scoreline.errors import SettingError
from scoreline.report.text.bets import value_text


def run(
    *paths: Paths,
    plan: str | None = None,
    bankroll: float = 1000,
    all: bool = False,
    record: tuple[str, ...] = (),
    paper: bool = False,
    news: News = News(),
    betting: Betting = Betting(),
    source: Source = Source(),
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """Compare the coming fixtures' prices with a model. Without a GO, every row is NO BET.

    Example: `scoreline value 2223/E0.csv 2324/E0.csv --as-of 2024-03-01T18:00`

    Parameters
    ----------
    plan
        A registered plan. Its checklist is run, and with a GO its bets get stakes.
    bankroll
        What stakes are a share of: 1,000 by default.
    all
        Show every selection, and not only each match's best and those over the threshold.
    record
        Put rows in your record: `tips` for every BET, a row's ref, or REF=STAKE. Repeat it.
    paper
        Record them as paper bets.
    """
    from scoreline.analysis.value import value
    from scoreline.betting.plans import load_plan
    from scoreline.betting.strategy import EVERY_PRICE

    if paper and not record:
        raise SettingError("--paper goes with --record.")
    held = None if plan is None else load_plan(plan, data.opened())
    strategy = betting.strategy(held.strategy if held else EVERY_PRICE)
    model = source.source() if source.named else None
    # A plan is judged on all its leagues, whichever one is shown.
    loaded = (replace(data, competition=None) if held else data).load(paths)
    with progress("Checking") as advance:
        found = value(
            loaded.history,
            model,
            strategy,
            plan=held,
            competitions=data.competition if held else loaded.competition,
            **news.changes(),
            bankroll=bankroll,
            progress=advance,
            store=data.opened(),
        )
    note(*found.notes, *[found.headline, f"Next: {found.next_step}"] * (output.kind != "table"))
    added = found.record(record, paper=paper) if record else None
    output.emit(found.rows, lambda _: value_text(found, strategy.threshold, all))
    if added is not None:
        note_recorded(added.numbers, data)
        note(repr(added))
