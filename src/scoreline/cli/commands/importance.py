from scoreline.cli.league import League, Sampling
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.output import Output


def run(
    *paths: Paths,
    days: Days = 7,
    league: League = League(),
    sampling: Sampling = Sampling(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Score how much each coming match of a league or a cup's groups matters, from 0 to 100.

    Example: `scoreline importance 2223/E0.csv 2324/E0.csv --as-of 2024-03-01`
    """
    from scoreline.analysis.importance import importance
    from scoreline.report.text.questions import importance_table

    fit, history, competition = fitting.on(data, paths)
    asked = vars(league) | vars(sampling)
    output.emit(importance(fit, history, days, competition=competition, **asked), importance_table)
