from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from scoreline.cli.league import Sampling
from scoreline.cli.options import Data, Days, Fitting, Paths
from scoreline.cli.terminal import note, progress


def run(
    *paths: Paths,
    output: Annotated[Path, Parameter(alias="-o")] = Path("scoreline-site"),
    title: str = "Football forecasts",
    source: str | None = None,
    days: Days = 7,
    rules: tuple[Path, ...] = (),
    tournament: tuple[str, ...] = (),
    sampling: Sampling = Sampling(),
    data: Data = Data(),
    fitting: Fitting = Fitting(),
) -> None:
    """Write a static site: every league, tournament and club, rankings, and past forecasts.

    Example: `scoreline site data/ --output site --title "The Forecast"`

    Parameters
    ----------
    output
        The folder: scoreline-site by default. An earlier site there is replaced, and no
        other file.
    title
        The site's name.
    source
        A credit for the data, for the foot of each page.
    rules
        A TOML file with a league's rules or a deduction. Repeat it for each.
    tournament
        A tournament's name or TOML file. Repeat it for each. Without this, those under way or next.
    """
    from scoreline.report.site.folder import check_folder
    from scoreline.report.site.pages import site

    check_folder(output)
    history, competition = data.load(paths, recent=True)
    own = fitting.fit or fitting.save or fitting.attack or fitting.defence
    with progress("Replaying the seasons") as advance:
        built = site(
            history,
            fitting.fitted(history) if own else fitting.chosen(),
            competition=competition,
            rules=rules,
            tournaments=tournament,
            days=days,
            title=title,
            source=source,
            store=data.store,
            progress=advance,
            **vars(sampling),
        )
    built.save(output)
    pages = sum(path.endswith(".html") for path in built.files)
    note(*built.notes, f"Wrote {pages:,} pages. Open {output / 'index.html'} in a browser.")
