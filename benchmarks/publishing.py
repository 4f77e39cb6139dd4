"""A whole site, against the pages of its leagues alone from Scoreline 0.1.0."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import PYTHON, Check, Row, data, process, released_source
from benchmarks.leagues import SECOND, TOP, files

AS_OF = "2025-01-14"
METHOD = f"""\
The site has the top two divisions of five countries and the Champions League, with a page for \
each club, from three seasons as of {AS_OF}. Scoreline 0.1.0 runs `report` once for each league, \
on the leagues' files alone. Both are whole commands on one core, with 100,000 runs a season."""


def run() -> Iterator[Row | Check | str]:
    leagues = files(TOP + SECOND, 2022)
    cups = sorted((data() / "openfootball-txt" / "champions-league").glob("202[234]-*/cl.txt"))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        common = "--as-of", AS_OF, "--store", folder / "store.sqlite"
        site = [*PYTHON, "-m", "scoreline", "site", *leagues, *cups, *common, "-o", folder / "site"]
        ours = process(site, 1)
        pages = [page.stat().st_size for page in (folder / "site").rglob("*.html")]
        assert [*(folder / "site").glob("tournaments/*")], "the Champions League has no page"
        report = [*_released(folder), "report", *leagues, "--as-of", AS_OF, "-o", folder / "a.html"]
        report += ["--store", folder / "none.sqlite", "--competition"]
        theirs = [process([*report, code], 1, warm=code == TOP[0]) for code in TOP + SECOND]
    job = f"A site of {len(pages)} pages, against ten reports"
    yield Row(job, sum(usage.cpu for usage in theirs), ours.cpu, 1, peer_name="Scoreline 0.1.0")
    yield Check("The site's peak memory", f"{ours.memory:,.0f} MB", "1 GB", ours.memory <= 1000)
    yield Check("Its largest page", f"{max(pages) / 1e3:,.0f} KB", "500 KB", max(pages) <= 500_000)
    yield METHOD


def _released(folder: Path) -> list[object]:
    """The command that runs 0.1.0."""
    return ["env", f"PYTHONPATH={released_source(folder)}", *PYTHON, "-m", "scoreline"]
