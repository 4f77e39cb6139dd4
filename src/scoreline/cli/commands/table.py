from scoreline.cli.league import League
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.report.shown import standings_shown
from scoreline.report.text.tables import render


def run(
    *paths: Paths, league: League = League(), data: Data = Data(), output: Output = Output()
) -> None:
    """Show a league's standings by its own rules, as of any date.

    Example: `scoreline table 2324/E0.csv --as-of 2024-03-01`
    """
    from scoreline.rules.season import season_of
    from scoreline.rules.table import standings

    loaded = data.load(paths, prices=False, recent=not league.season)
    season = season_of(loaded.history, loaded.competition, league.season, league.rules)
    note(*season.notes)
    output.emit(standings(season), lambda frame: render(standings_shown(frame), title=season.name))
