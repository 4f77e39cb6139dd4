"""Which notes on the data are relevant to an answer."""

import re
from collections.abc import Iterable
from datetime import timedelta

from scoreline.analysis.fixtures import overdue_note
from scoreline.history import History
from scoreline.history.findings import as_notes, bearing_on

_RECENT = timedelta(days=365)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")
_ADVICE = re.compile(r"\b(files?|columns?|misspelt|more accurate with)\b|`| --[a-z]|\.toml\b")


def data_notes(history: History, competition: str | None, recent: bool, prices: bool) -> list[str]:
    """What looks wrong in one competition's data, or in all; if `recent`, in the last year only."""
    matches = history.matches.filter(competition=competition) if competition else history.matches
    played = matches["date"].filter(matches["status"] == "played")
    since = played[-1] - _RECENT if recent and len(played) else None
    found = bearing_on(
        history.findings, [competition] if competition else None, since, prices=prices
    )
    return as_notes(found) + ([] if history.moment else overdue_note(matches))


def for_readers(notes: Iterable[str], refusal: bool = False) -> list[str]:
    """Notes without their advice on files and options, which a page's reader cannot follow.

    A refusal's first sentence is its cause, and is always kept.
    """
    kept = []
    for note in notes:
        sentences = enumerate(_SENTENCE_END.split(note))
        kept.append(
            " ".join(s for k, s in sentences if (refusal and not k) or not _ADVICE.search(s))
        )
    return [note for note in kept if note]
