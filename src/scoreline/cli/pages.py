"""Pages on the command line: `--output NAME.html`, for every command that has one."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoreline.cli.output import PAGES, Output
from scoreline.cli.terminal import note
from scoreline.errors import DataError

if TYPE_CHECKING:
    from scoreline.report.page import Report


def page_and_table(output: Output) -> tuple[Path | None, Output]:
    """Where the page goes, if one is asked for. The table then goes to standard output."""
    if not output.output or output.output.suffix.lower() not in PAGES:
        return None, output
    return writable(output.output), replace(output, output=None)


def writable(path: Path) -> Path:
    """Refuse a path with no folder, before any slow work starts."""
    if not path.resolve().parent.is_dir():
        raise DataError(f"Cannot write {path}: there is no such folder.")
    return path


def unclaimed(stem: str, subject: str = "") -> Path:
    """A name for a page that the user did not name. It replaces only the same subject's page."""
    from scoreline.report.links import slugs
    from scoreline.report.page import is_page

    if is_page(first := Path(f"{stem}.html")) and not is_page(first, subject):
        stem = f"{stem}-{slugs([subject])[subject]}"
    path, number = Path(f"{stem}.html"), 1
    while path.is_symlink() or (path.exists() and not is_page(path, subject)):
        number += 1
        path = Path(f"{stem}-{number}.html")
    return path


def publish(report: "Report", path: Path) -> None:
    report.save(path)
    note(f"Wrote {path}. Open it in a browser.")
