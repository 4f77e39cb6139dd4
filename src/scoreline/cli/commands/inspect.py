import polars as pl

from scoreline.cli.options import Paths, Reading
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.files import store_path


def run(*paths: Paths, reading: Reading = Reading(), output: Output = Output()) -> int:
    """Show how each column of each file is read, or why it is not, and every note on the data.

    With no files, it lists the notes on the store.

    Example: `scoreline inspect results.csv`
    """
    from scoreline.report.text.data import columns_table
    from scoreline.sources.inspection import inspect

    if not paths:
        if reading.reading():
            raise SettingError("These options describe files. Name the files too.")
        notes = pl.DataFrame({"note": reading.opened().history().notes}, {"note": pl.String})
        output.emit(notes, lambda frame: columns_table(None, frame["note"].to_list()))
        return 0
    rulings = reading.opened().rulings() if store_path(reading.store).exists() else {}
    found = inspect(*paths, **reading.reading(), **rulings)
    output.emit(found.columns, columns_table(found, found.notes))
    if output.kind != "table":
        note(*found.notes)
    note(*(f"Error: {problem}" for problem in found.problems))
    return int(bool(found.problems))
