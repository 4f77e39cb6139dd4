"""Which rows are women's, youth or reserve football."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import polars as pl

from scoreline import competitions
from scoreline.history.labels import distinct_rows
from scoreline.sources.batch import Batch
from scoreline.sources.readers import international
from scoreline.teams import kinds
from scoreline.teams.kinds import MEN, STATED, Kind

_WOMENS_FOLDER = re.compile("womens?( international.*)?")


def add_kinds(rows: pl.DataFrame, batches: Sequence[Batch]) -> tuple[pl.DataFrame, list[Kind]]:
    """The rows with `_kind`, a position in the list: what their competition or file says of them.

    A competition whose name the men's one also has gets its kind added.
    """
    stated = pl.when(pl.col("home_kind") == pl.col("away_kind")).then("home_kind")
    table, at = distinct_rows(rows.select("_batch", "competition", stated))
    labels = table.rows()
    titled = {batch for batch, title, _ in labels if title and kinds.of_title(title).women}
    by_file = {n: _of_file(batches[n]) for n in {label[0] for label in labels} - titled}
    marked = _marked_by_names(rows)
    found: dict[tuple[int, str | None, str | None], Kind] = {}
    for batch, title, said in labels:
        own, file = kinds.of_title(title or ""), by_file.get(batch, MEN)
        women = own.women or file.women or (batch, title) in marked
        kind = STATED[said] if said else MEN
        found[batch, title, said] = Kind(
            said != "men" and (women or kind.women), own.level or file.level or kind.level
        )
    listed = sorted(set(found.values()))
    if listed == [MEN]:
        return rows.with_columns(_kind=pl.lit(0, pl.UInt8)), listed
    mens = {title for (_, title, _), kind in found.items() if kind == MEN}
    titles = {label: _title(label[1], kind, mens) for label, kind in found.items()}
    renamed = pl.DataFrame(
        [(titles[label], listed.index(found[label])) for label in labels],
        {"competition": pl.String, "_kind": pl.UInt8},
        orient="row",
    )
    renamed = renamed[at]
    # A renamed competition loses the tier that came from the men's league.
    tier = pl.when(pl.col("competition").eq_missing(renamed["competition"])).then("tier")
    return rows.with_columns(*renamed, tier=tier), listed


def _title(title: str | None, kind: Kind, mens: set[str | None]) -> str | None:
    if title is None or kinds.of_title(title) == kind:
        return title
    known = competitions.lookup(title)
    shared = title in mens or known is not None or title == "Friendly"
    return f"{title} {kind}" if shared and kind != MEN else title


def _of_file(batch: Batch) -> Kind:
    """By its name. The women's list of internationals has the name and columns of the men's."""
    path = PurePath(batch.name)
    kind = kinds.of_title(path.name)
    if batch.source.startswith(international.SOURCE) and not kind.women:
        women = bool(_WOMENS_FOLDER.fullmatch(kinds.plain(path.parent.name)))
        women |= "competition" in batch.matches and international.is_womens(batch.matches)
        return Kind(women, kind.level)
    return kind


def _marked_by_names(rows: pl.DataFrame) -> set[tuple[int, str | None]]:
    """The competitions of each file in which most teams have a women's name."""
    marked = [name for name in rows["home"].unique() if kinds.may_be_womens(name)]
    if not marked:
        return set()
    share = (pl.col("home").is_in(marked).mean() + pl.col("away").is_in(marked).mean()) / 2
    shares = rows.group_by("_batch", "competition").agg(share=share)
    return set(shares.filter(pl.col("share") > 0.6).drop("share").rows())
