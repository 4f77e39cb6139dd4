"""Women's, youth and reserve sides, as names and titles mark them."""

import re
from functools import lru_cache
from typing import NamedTuple

from scoreline.text import unaccented


class Kind(NamedTuple):
    """Teams of different kinds are different teams. A men's first team has neither mark."""

    women: bool = False
    level: str = ""  # such as "U21", "Youth" or "Reserves"

    def __str__(self) -> str:
        return " ".join(filter(None, ("Women" * self.women, self.level)))


MEN = Kind()
STATED = {
    "men": MEN,
    "women": Kind(True),
    "youth": Kind(level="Youth"),
    "reserve": Kind(level="Reserves"),
}

_WOMEN = (
    r"wom[ae]ns?|ladies|girls|female|frauen|damen|femenin[ao]s?|femenil|femeni|feminin[aeo]?s?"
    r"|femminile|vrouwen|dames|kvinner|kvinde\w*|naisten|kobiet"
)
_WOMENS_TITLE = re.compile(
    rf"\b({_WOMEN}|frauen\w+|damen\w+|n?wsl\d?|swpl\d?|uwcl|wwc|wcl|liga f|w[ek]? league|nadeshiko"
    r"|damallsvenskan|elitettan|toppserien|kansallinen liiga|arkema|copa de la reina)\b| w$"
)
_WOMENS_NAME = re.compile(rf"(?<=\w) ({_WOMEN}|wfc|lfc|fem)\b(?: fc$)?")
_AGE = re.compile(r"\b(?:u|under|sub|unter) ?(1\d|2[0-3])s?\b")
_YOUTH = re.compile(
    r"\b(youth|jugend|junioren|juvenil|primavera|academy|premier league 2|development league)\b"
)
_RESERVES = re.compile(r"\b(reserves?|reservas?|reserven?liga)\b")
_SECOND_TEAM = re.compile(r" ([bc23]|ii|iii|reserves?|res|castilla|youth|academy)$|^jong ")


@lru_cache(maxsize=1 << 12)
def of_title(title: str) -> Kind:
    """The kind of the teams in a competition or file with this title."""
    text = plain(title)
    if age := _AGE.search(text):
        level = f"U{age[1]}"
    else:
        level = "Youth" if _YOUTH.search(text) else "Reserves" if _RESERVES.search(text) else ""
    return Kind(bool(_WOMENS_TITLE.search(text)) and not re.search(r"\bmens?\b", text), level)


@lru_cache(maxsize=1 << 16)
def of_team(name: str, around: Kind = MEN) -> tuple[Kind, str]:
    """A team's kind, from its name and from where it plays, and its name without those marks."""
    text = plain(name)
    women = around.women or name.endswith("(W)") or bool(_WOMENS_NAME.search(text))
    age = _AGE.search(text, 1)
    if not women and not age and not around.level:
        return MEN, name
    bare = re.sub(" [wf]$", "", _WOMENS_NAME.sub("", text)) if women else text
    if age:
        return Kind(women, f"U{age[1]}"), _AGE.sub("", bare).strip() or name
    # "Barcelona B" is told from the first team by its name, wherever it plays.
    return Kind(women, "" if is_second_team(bare) else around.level), bare


def is_second_team(name: str) -> bool:
    text = plain(name)
    return bool(_SECOND_TEAM.search(text)) and not text.endswith("willem ii")


def may_be_womens(name: str) -> bool:
    """Whether a name has a mark, if only the W that also abbreviates Wanderers."""
    return name.endswith(" W") or of_team(name)[0].women


@lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """Lower-case words and numbers without accents, one space apart."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented(text))))
