from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from scoreline.cli.options import Reading
from scoreline.cli.output import Output
from scoreline.cli.terminal import note, progress
from scoreline.errors import SettingError
from scoreline.report.text.data import log_table

if TYPE_CHECKING:
    from scoreline.store.report import ImportReport


def run(
    *paths: Annotated[str, Parameter(name="DATA", help="Files or folders.")],
    log: bool = False,
    files: bool = False,
    undo: bool = False,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """Add files to the store. After an error, none is added. Repeating it changes nothing.

    Example: `scoreline import downloads/`

    Parameters
    ----------
    log
        List the imports, fetches and merges.
    files
        List every file imported, with its source, hash and time.
    undo
        Take back the last entry of the log, or the one whose number follows.
    """
    store, _ = reading.opened(), output.kind
    if log + files + undo + bool(paths and not undo) != 1:
        raise SettingError("Name files to import, or give one of --log, --files and --undo.")
    if log or files:
        output.emit(store.log() if log else store.files(), log_table)
    elif undo:
        if len(paths) > 1 or not all(word.isdecimal() for word in paths):
            raise SettingError("--undo takes one number from `scoreline import --log`, or none.")
        report = store.undo(*map(int, paths))
        show(report, output, f"Undid import {report.number}.")
    else:
        with progress("Importing") as advance:
            report = store.add(*paths, **reading.reading(), progress=advance)
        show(report, output)


def show(report: "ImportReport", output: Output, title: str | None = None) -> None:
    note(*report.notes)
    title = title or (f"Import {report.number}" if report.number else "Nothing new.")
    output.emit(report.to_frame(), f"{title}\n\n{report}")
