"""A command's first run, which compiles: against a later one, and against Scoreline 0.1.0."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import PYTHON, ROOT, Check, Row, amount, data, process, released_source

METHOD = """\
Whole processes by wall clock, on two cores, each with nothing compiled. `predict` reads two \
Premier League seasons, and `checklist` four."""


def run() -> Iterator[Row | Check | str]:
    seasons = [data() / "football-data" / s / "E0.csv" for s in ("2021", "2122", "2223", "2324")]
    predict = ["predict", *seasons[2:], "--as-of", "2024-03-01"]
    checklist = ["checklist", *seasons, "--plan", "first"]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = released_source(folder), ROOT / "src"
        for words, target in ((predict, 1), (["demo"], 2), (checklist, 2)):
            theirs, ours = (_seconds(source, words, folder)[0] for source in sources)
            yield Row(f"The first `{words[0]}`", theirs, ours, target, peer_name="Scoreline 0.1.0")
        first, later = _seconds(sources[1], predict, folder, later=True)
    measured = f"{first / later:.1f}× ({amount(first)} and {amount(later)})"
    yield Check("The first `predict` over a later one", measured, "at most 6×", first <= 6 * later)
    yield METHOD


def _seconds(source: Path, words: list[object], folder: Path, later: bool = False) -> list[float]:
    """The first run's time, in an empty folder; then a later run's, if asked for."""
    with TemporaryDirectory(dir=folder) as own:
        names = f"PYTHONPATH={source}", f"NUMBA_CACHE_DIR={own}", f"SCORELINE_STORE={own}/store"
        command = ["env", "-C", own, *names, *PYTHON, "-m", "scoreline"]
        terms = "--bookmaker", "bet365", "--from", "2022-08-01", "--to", "2024-06-30"
        process([*command, "plan", "first", "--competition", "E0", *terms], 1, warm=False)
        runs = (1, 5)[: 1 + later]
        return [process([*command, *words], n, warm=False, one_thread=False).wall for n in runs]
