from scoreline.cli.options import Fitting
from scoreline.cli.output import Output
from scoreline.cli.pages import page_and_table, publish, unclaimed
from scoreline.cli.terminal import note, progress
from scoreline.errors import DataError
from scoreline.report.text.forecasts import forecast_table
from scoreline.report.text.outlooks import title_race_table

AS_OF = "2016-02-06"
_NEXT = """
For your own league, take a CSV file or a spreadsheet with a date, two teams and a score in each
row. Leave the score empty for a match to come. Files from football-data.co.uk work as they are.

  scoreline report results.csv     a page like this one
  scoreline predict results.csv    the coming matches, with fair odds
  scoreline season results.csv     the title race and relegation"""


def run(*, fitting: Fitting = Fitting(), output: Output = Output()) -> None:
    """See Scoreline at work on real results, offline: Leicester's season, in February 2016.

    It also writes a web page: scoreline-demo.html, or the one named with --output NAME.html.

    Example: `scoreline demo`
    """
    from scoreline.report.league import league_report
    from scoreline.sources.sample import CREDIT, sample

    page, output = page_and_table(output)
    note(f"The Premier League as it stood on {AS_OF}. Leicester began the season at 5,000 to 1.")
    with progress("Replaying the season") as advance:
        history = sample().as_of(AS_OF)
        fit = fitting.fitted(history)
        report = league_report(history, fit, source=CREDIT, progress=advance)
    assert report.forecast is not None and report.outlook is not None
    race = title_race_table(report.outlook)
    note("")
    output.emit(report.forecast.to_frame(), lambda frame: f"{forecast_table(frame)}\n\n{race}")
    note("", CREDIT)
    try:
        publish(report, page or unclaimed("scoreline-demo"))
    except (DataError, OSError) as error:
        if page:
            raise
        note(f"{error} For the page, say where: scoreline demo --output FOLDER/demo.html")
    note(_NEXT)
