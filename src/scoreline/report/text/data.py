"""What the data holds, laid out for people: matches, prices, columns, features and imports."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from scoreline.display.figures import printable
from scoreline.report.text.tables import render

if TYPE_CHECKING:
    from scoreline.sources.inspection import Inspection

_MOST_SHOWN, _FEATURE_ROWS = 1000, 20
_FEATURES = ("date", "home", "away", "home_rate", "away_rate", "p_home", "p_draw", "p_away")


def matches_table(matches: pl.DataFrame) -> str:
    def pair(statistic: str) -> pl.Expr:
        return pl.format("{}-{}", f"home_{statistic}", f"away_{statistic}")

    through = pl.col("winner") + " side went through"
    shown = matches.tail(_MOST_SHOWN).select(
        "date",
        "competition",
        "season",
        "home",
        pair("goals").alias("score"),
        "away",
        "home_xg",
        "away_xg",
        note=pl.coalesce(
            "awarded " + pair("awarded"),
            pl.when(pl.col("status") == "drawn").then("drawn; " + through),
            pl.when(pl.col("status") != "played").then(pl.col("status").cast(pl.String)),
            through,
        ),
    )
    counts = matches["status"].value_counts().sort("status").rows()
    summary = ", ".join(f"{count:,} {status}" for status, count in counts)
    table = render(_filled(shown))
    count = "1 match" if matches.height == 1 else f"{matches.height:,} matches"
    return f"{table}\n\n{count}: {summary or 'none'}.{_cut_short(matches)}"


def books_table(books: pl.DataFrame) -> str:
    table = render(books.tail(_MOST_SHOWN))
    return f"{table}\n\n{books.height:,} books.{_cut_short(books)}"


def _filled(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.drop(column.name for column in frame if frame.height and not column.count())


def _cut_short(frame: pl.DataFrame) -> str:
    more = frame.height > _MOST_SHOWN
    return f" The last {_MOST_SHOWN:,} are shown; --format csv gives all." if more else ""


def columns_table(found: "Inspection | None", notes: Sequence[str]) -> str:
    """Each file's columns, and then the notes. A layout that files share is shown once."""
    listed = "\n".join(["Notes", "", *map(printable, notes)]) if notes else "No notes."
    return "\n\n".join([*(_layouts(found) if found else ()), listed])


def _layouts(found: "Inspection") -> Iterator[str]:
    columns = found.columns.partition_by("file", as_dict=True, include_key=False)
    layouts: dict[object, list[tuple[str, str]]] = {}
    for file, source, matches, prices, _ in found.files.iter_rows():
        own = columns.get((file,))
        summary = f"{source}; rows: {matches:,}; prices: {prices:,}" if source else "not read"
        layouts.setdefault(own is None or tuple(own.rows()), []).append((file, summary))
    for files in layouts.values():
        title = "\n".join(printable(f"{file}: {summary}") for file, summary in files)
        own = columns.get((files[0][0],))
        yield title if own is None else f"{title}\n\n{render(own)}"


def features_table(features: pl.DataFrame) -> str:
    shown = features.tail(_FEATURE_ROWS).select(
        *_FEATURES, home_form="home_form_points", away_form="away_form_points"
    )
    return (
        f"{render(shown)}\n\nThe last {shown.height} of {features.height:,} matches, and a few of "
        f"{features.width} columns. For the whole table, add --output features.csv."
    )


def log_table(log: pl.DataFrame) -> str:
    return render(log, {"sha256": ".12"}, headers={"sha256": "SHA-256"})
