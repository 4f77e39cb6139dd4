from scoreline.cli.match import Match
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.output import Output


def run(
    *paths: Paths,
    days: Days = 7,
    match: Match = Match(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Split a forecast into strengths, home ground, form, motivation and team news.

    Example: `scoreline explain 2324/E0.csv --home Arsenal --away Chelsea --attack Arsenal=-0.1`
    """
    from scoreline.analysis.explanation import explain
    from scoreline.report.text.questions import explanation_table

    fit, fixtures = match.or_coming(paths, data, fitting, days)
    output.emit(explain(fit, fixtures), explanation_table)
