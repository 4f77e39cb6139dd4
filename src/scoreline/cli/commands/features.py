from typing import Literal

from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.report.text.data import features_table


def run(
    *paths: Paths,
    at: Literal["day", "kickoff"] = "day",
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """Export each match's ratings, form, rest and prices, as they stood before it.

    Example: `scoreline features data/ --competition E0 --output features.csv`

    Parameters
    ----------
    at
        Use what was known at the start of each match's day (the default), or at its kick-off.
    """
    from scoreline.evaluation.features import features

    loaded = data.load(paths)
    output.emit(
        features(loaded.history, loaded.competition, at=at).drop("match_id"), features_table
    )
