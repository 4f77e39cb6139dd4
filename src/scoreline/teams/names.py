"""Finding the team that a name stands for. A similar name is only ever suggested."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from scoreline.errors import TeamError
from scoreline.text import unaccented

_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "ð": "d", "þ": "th", "&": "and"}
)
_DECORATION = re.compile(r"[\s.,'`\u2018\u2019\u200b\u2010-\u2015/()_-]")


@lru_cache(maxsize=1 << 16)
def fold(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return _DECORATION.sub("", unaccented(name).translate(_PLAIN)) or name


@cache
def aliases(country: str | None = None) -> dict[str, list[tuple[str, str]]]:
    """Each folded spelling that we ship, with the (country, team) pairs that it may mean."""
    table: dict[str, list[tuple[str, str]]] = {}
    for section in Path(__file__).with_name("aliases.txt").read_text("utf-8").split("\n[")[1:]:
        heading, *lines = section.strip().splitlines()
        if country in (None, heading[:-1]):
            for line in lines:
                spellings = line.split("|")
                for key in set(map(fold, spellings)):
                    table.setdefault(key, []).append((heading[:-1], spellings[0]))
    return table


def resolve(typed: str, names: Sequence[str]) -> str:
    """The one of `names` that a user means: as spelled, but for case and accents, or by alias."""
    if typed in names:
        return typed
    if typed.endswith(")") and (uncoded := re.sub(r" ?\([A-Z]{3}\)$", "", typed)) in names:
        return uncoded
    key = fold(typed)
    found = {name for name in names if fold(name) == key}
    if not found and (meant := set(aliases().get(key, ()))):
        found = {name for name in names if meant.intersection(aliases().get(fold(name), ()))}
    if len(found) == 1:
        return found.pop()
    if found:
        raise TeamError(f"{typed!r} could be {' or '.join(sorted(found))}. Type one in full.")
    close = suggest(typed, names)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`scoreline teams` lists them."
    raise TeamError(f"There is no team {typed!r} in the data. {hint}")


def suggest(typed: str, names: Sequence[str], limit: int = 3, least: int = 55) -> list[str]:
    """The names most like a typed one, best first. `least` is a likeness out of 100."""
    from rapidfuzz import fuzz, process

    close = process.extract(
        typed,
        sorted(set(names)),
        scorer=fuzz.WRatio,
        processor=fold,
        limit=limit,
        score_cutoff=least,
    )
    return [name for name, score, _ in close if score >= close[0][1] - 10]
