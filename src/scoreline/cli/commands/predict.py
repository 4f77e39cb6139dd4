import polars as pl

from scoreline.cli.counting import CountFitting, Refereeing
from scoreline.cli.match import Match
from scoreline.cli.options import Data, Days, Paths
from scoreline.cli.output import Output
from scoreline.report.text.forecasts import forecast_table


def run(
    *paths: Paths,
    days: Days = 7,
    match: Match = Match(),
    refereeing: Refereeing = Refereeing(),
    data: Data = Data(),
    fitting: CountFitting = CountFitting(),
    output: Output = Output(),
) -> None:
    """Forecast the coming fixtures: goal rates, probabilities, fair odds and lines.

    With --of corners or --of yellow_cards, it forecasts that count.

    Example: `scoreline predict 2223/E0.csv 2324/E0.csv --as-of 2024-03-01`
    """
    fit, fixtures = match.or_coming(paths, data, fitting, days)
    frame = refereeing.forecast(fit, fixtures, match.named).to_frame()
    if "date" not in frame.columns:
        frame = frame.select(pl.lit(None, pl.Date).alias("date"), pl.all())
    output.emit(frame, forecast_table)
