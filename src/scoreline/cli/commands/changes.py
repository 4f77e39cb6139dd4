from typing import Literal

from scoreline.cli.league import League, Sampling
from scoreline.cli.options import Data, Fitting, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import progress


def run(
    *paths: Paths,
    since: str | None = None,
    show: Literal["chances", "results"] = "chances",
    league: League = League(),
    sampling: Sampling = Sampling(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Show how a league's chances have changed since last week, and which results caused it.

    Example: `scoreline changes 2223/E0.csv 2324/E0.csv --as-of 2024-03-05`

    Parameters
    ----------
    since
        The date to compare with: a week ago by default.
    show
        Each chance before and now, or the effect of each result.
    """
    from scoreline.analysis.changes import changes
    from scoreline.report.text.questions import changes_table, effects_table

    fit, history, competition = fitting.on(data, paths)
    asked = vars(league) | vars(sampling)
    with progress("Replaying the results") as advance:
        found = changes(fit, history, since, competition=competition, progress=advance, **asked)
    if show == "results":
        output.emit(found.results, effects_table)
    else:
        output.emit(found.chances, lambda _: changes_table(found))
