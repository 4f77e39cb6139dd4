"""A header read as words, in any order and whether or not anything separates them."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from scoreline.sources.sheets.odds_formats import BOOKMAKERS
from scoreline.sources.sheets.zones import HEADER_ZONES
from scoreline.text import listed_lines

_LONGEST_HEADER = 200
_MOST_CHUNKS = 6  # in one word, such as both_teams_to_score
_MOST_READINGS = 48
_CHUNK = re.compile(r"(?:(?<![\d-])[+-])?\d+(?:[.,]\d+)?|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_SYMBOLS = str.maketrans(
    {">": " over ", "<": " under ", "%": " pct ", "#": " number ", "−": "-", "ß": "ss"}
    | dict.fromkeys("ºª°")
)
# Short words that may be joined to another with no mark, as in FTHG, hgoal and matchid.
_JOINING = {*"habvd", "ft", "ht", "xg", "hg", "ag", "id", "ah", "ou", "is", "yc", "rc"}

Sense = tuple[str, ...]


class Words(NamedTuple):
    """One way to read a header."""

    tags: tuple[str, ...] = ()  # as vocabulary.txt gives them, in the header's order
    numbers: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    bookmaker: str | None = None
    zone: str | None = None

    def has(self, *tags: str) -> bool:
        """Whether it has any of these tags."""
        return any(tag in self.tags for tag in tags)


@lru_cache(maxsize=1 << 13)
def readings(header: str) -> tuple[Words, ...]:
    """Each way to read a header, the likeliest first."""
    vocabulary = _vocabulary()
    words = _words(header[:_LONGEST_HEADER])
    rest = [word for word in words if word not in vocabulary]
    numbers = tuple(word for word in rest if word[-1].isdigit())
    unknown = tuple(word for word in rest if not word[-1].isdigit())
    found = []
    senses = product(*(vocabulary[word] for word in words if word in vocabulary))
    for chosen in islice(senses, _MOST_READINGS):
        tags = [tag for sense in chosen for tag in sense]
        named = dict(tag.split("=") for tag in tags if "=" in tag)
        plain = tuple(tag for tag in tags if "=" not in tag)
        found.append(Words(plain, numbers, unknown, named.get("bookmaker"), named.get("zone")))
    return tuple(found)


def is_header(text: str) -> bool:
    """Whether a cell is made only of the words of headers."""
    words = readings(text)[0]
    return bool(words.tags or words.bookmaker) and not words.unknown


def _words(header: str) -> list[str]:
    text = unicodedata.normalize("NFKD", header.translate(_SYMBOLS))
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    if re.fullmatch(r"[^\W_]+(-[^\W_]+){2,}", text):  # here a hyphen is no minus
        text = text.replace("-", " ")
    chunks = list(_CHUNK.finditer(text))
    words: list[str] = []
    at = 0
    while at < len(chunks):
        for end in range(min(at + _MOST_CHUNKS, len(chunks)), at, -1):
            word = "".join(chunk[0] for chunk in chunks[at:end]).lower()
            apart = chunks[end - 1].end() - chunks[at].start() > len(word)
            # Odd_1_H has no word 1H in it.
            if word in _vocabulary() and not (apart and len(word) < 4 and not word.isalpha()):
                words.append(word)
                break
        else:
            words += _split(word) or [word]
        at = end
    return words


@lru_cache(maxsize=1 << 13)
def _split(chunk: str, letters: int = 1) -> tuple[str, ...]:
    """The fewest words that make up a chunk, with at most `letters` single letters among them."""
    best: tuple[str, ...] = ()
    for size in range(min(len(chunk), 24), 0, -1):
        word, rest = chunk[:size], chunk[size:]
        left = letters - (size == 1)
        if word in _vocabulary() and (size > 2 or word in _JOINING) and left >= 0:
            others = _split(rest, left) if rest else ()
            if (others or not rest) and (not best or len(others) + 1 < len(best)):
                best = (word, *others)
    return best


@cache
def _vocabulary() -> dict[str, list[Sense]]:
    senses: dict[str, list[Sense]] = {}
    for line in listed_lines(__file__, "vocabulary.txt"):
        tags, words = line.split(": ")
        for word in words.split():
            senses.setdefault(word, []).append(() if tags == "-" else tuple(tags.split("+")))
    for kind, names in (("bookmaker", BOOKMAKERS), ("zone", HEADER_ZONES)):
        for word, name in names.items():
            senses.setdefault(word.replace("-", ""), []).append((f"{kind}={name}",))
    return {word: list(dict.fromkeys(found)) for word, found in senses.items()}
