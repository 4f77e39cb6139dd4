from typing import TYPE_CHECKING

import polars as pl
from cyclopts import App

from scoreline.analysis.listings import spellings_of, team_list
from scoreline.cli.options import Data, Paths, Reading
from scoreline.cli.output import Output
from scoreline.cli.terminal import note

if TYPE_CHECKING:
    from scoreline.store.report import ImportReport

run = App(name="teams")


@run.default
def show(
    *paths: Paths,
    team: str | None = None,
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """List the teams and their spellings. Merge names that are one club, or unmerge them.

    Example: `scoreline teams --competition E0`

    Parameters
    ----------
    team
        Show only this team, with the source of each spelling and why it was merged.
    """
    loaded = data.load(paths, prices=False)
    spellings = data.opened().teams(*paths, **data.reading())
    if team is None:
        output.emit(team_list(loaded.shown(loaded.history.matches), spellings))
    else:
        output.emit(spellings_of(team, spellings))


run.command(show, name="list", show=False)


@run.command
def merge(name: str, into: str, /, *paths: Paths, reading: Reading = Reading()) -> None:
    """Say that two names are one club. The store records it, and applies it to files too.

    Example: `scoreline teams merge "Raith Rvs" Raith`

    Parameters
    ----------
    name
        The spelling to replace.
    into
        The spelling to print.
    """
    _confirm(reading.opened().merge(name, into, *paths, **reading.reading()), reading)


@run.command
def unmerge(
    name: str, other: str | None = None, /, *paths: Paths, reading: Reading = Reading()
) -> None:
    """Say that two names are different clubs, whatever merged them.

    Example: `scoreline teams unmerge Wimbledon "AFC Wimbledon"`

    Parameters
    ----------
    name
        The spelling to separate.
    other
        The name to separate it from. With none, all the other spellings of its club.
    """
    _confirm(reading.opened().unmerge(name, other, *paths, **reading.reading()), reading)


def _confirm(report: "ImportReport", reading: Reading) -> None:
    entry = reading.opened().log().row(by_predicate=pl.col("number") == report.number, named=True)
    note(
        *report.notes,
        f"{entry['action'].capitalize()}d {entry['what']}. "
        f"`scoreline import --undo {report.number}` takes it back.",
    )
