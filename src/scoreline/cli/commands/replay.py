from pathlib import Path

from scoreline.cli.given import EITHER, Given
from scoreline.cli.match import Match
from scoreline.cli.options import Data, Fitting, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.files import replacing
from scoreline.history.moments import to_moment
from scoreline.report.text.forecasts import minutes_table

_PICTURES = (".png", ".svg", ".pdf")


def run(
    *paths: Paths,
    events: Path,
    date: str | None = None,
    until: str | None = None,
    given: Given = Given(),
    match: Match = Match(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Follow one match's chances minute by minute, from its goals and red cards.

    The model learns from the days before the match. With --output NAME.png, NAME.svg or NAME.pdf,
    it draws the chart.

    Example: `scoreline replay 2324/E0.csv --events events.csv --home Arsenal --away Chelsea`

    Parameters
    ----------
    events
        A table with date, home, away, minute, team and event.
    date
        The day of the match, where the sides meet more than once.
    until
        For a match still being played, the minute that it has reached.
    """
    from scoreline.analysis.in_play import events_of, forecast_before, win_probability
    from scoreline.sources.events import read_events

    forecast, day = given.forecast(), to_moment(date).date() if date else None
    if forecast is not None and paths:
        raise SettingError(EITHER)
    read = read_events(events, date_order=data.date_order)
    own = events_of(read, match.home, match.away, day)
    if forecast is None:
        history = fitting.loaded(data, paths).history
        forecast, own = forecast_before(own, history, fitting.fitted, match.neutral)
    chances = win_probability(forecast, own, until)
    if output.output and (suffix := output.output.suffix.lower()) in _PICTURES:
        from scoreline.report import charts

        with replacing(output.output) as scratch:
            charts.win_probability(chances).savefig(scratch, format=suffix[1:], dpi=200)
        note(f"Wrote {output.output}")
    else:
        output.emit(chances, minutes_table)
