from typing import Annotated

from cyclopts import Parameter

from scoreline.cli.commands.import_ import show
from scoreline.cli.options import Reading
from scoreline.cli.output import Output
from scoreline.cli.terminal import note, progress

_WHAT = (
    "Competitions (E0, MLS, 'FA Cup', international), or one URL. With none, those in the store."
)


def run(
    *wanted: Annotated[str, Parameter(name="WHAT", help=_WHAT)],
    competition: Annotated[tuple[str, ...], Parameter(show=False)] = (),
    source: tuple[str, ...] = (),
    seasons: int = 4,
    regions: str = "eu",
    reading: Reading = Reading(),
    output: Output = Output(),
) -> int:
    """Download results, fixtures and odds into the store.

    openfootball and international results need no key. With FOOTBALL_DATA_API_KEY set,
    football-data.org is asked too, and with ODDS_API_KEY, The Odds API. An empty store gets
    Europe's main leagues, UEFA's three cups and the internationals.

    Example: `scoreline fetch E0 E1`

    Parameters
    ----------
    source
        Ask only openfootball, international, football-data.org or the-odds-api. Repeat it for each.
    seasons
        How many seasons to get from openfootball: 4 by default.
    regions
        Whose bookmakers The Odds API gives, as in uk,eu: eu by default.
    """
    store, _ = reading.opened(), output.kind
    with progress("Fetching") as advance:
        report = store.fetch(
            *wanted,
            *competition,
            sources=source,
            seasons=seasons,
            regions=regions,
            progress=advance,
            **reading.reading(),
        )
    show(report, output)
    note(*(f"Error: {failure}" for failure in report.failures))
    return 1 if report.failures else 0
