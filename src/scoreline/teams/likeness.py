"""Short and long forms of a club's name. Similarity alone never merges two names."""

import re
from functools import lru_cache

from scoreline.teams import kinds
from scoreline.teams.names import fold

# Words for "club" and the like, which sources add and drop freely.
_FORMS = frozenset(
    """
    fc afc cf sc ac as ss us sk fk nk hnk gnk mfk ofk pfk pfc rfc fco fsv vfb vfl tsg tsv bsc sv
    spvgg ssc acf rc rcd cd ud sd ca cs csd cr ec se fbc kv kaa krc rsc ksv kf ks ik if bk ff aif
    fotball fotboll boldklub jk kks gks mks rks wks club clube calcio football futbol futebol
    fussball de del da do di la le the and of royale royal sad sfc cfc cp ogc osc sco hsc aj
    """.split()  # noqa: SIM905
)
# A word's other spellings and languages.
_SAME = {
    other: line.split()[0]
    for line in """
    united utd; saint st sankt sint; dinamo dynamo; lokomotiv lokomotiva lokomotyv
    olympique olympic
    prague praha prag; vienna wien; munich munchen muenchen; cologne koln koeln; milan milano
    copenhagen kobenhavn koebenhavn; belgrade beograd; moscow moskva moskau; kyiv kiev kiew
    warsaw warszawa warschau; bucharest bucuresti bukarest; athens athen athina athinon
    lisbon lisboa; gothenburg goteborg goeteborg; geneva geneve; antwerp antwerpen; bruges brugge
    piraeus piraus pireus peiraias; thessaloniki saloniki salonika; nicosia nikosia lefkosia
    limassol lemesos; larnaca larnaka; brussels bruxelles brussel; turin torino; seville sevilla
    """.replace("\n", ";").split(";")
    for other in line.split()[1:]
}
_MARK = re.compile(r"[bc]|\d{1,3}|ii|iii")


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    found = map(fold, re.findall(r"[^\W\d]+|\d+", kinds.plain(name)))
    return tuple(_SAME.get(word, word) for word in found)


@lru_cache(maxsize=1 << 16)
def core(name: str) -> tuple[str, ...]:
    """A name's words without legal forms and founding years."""
    kept = [word for word in words(name) if word not in _FORMS]
    # A year inside a name tells clubs apart: CSKA 1948 Sofia is not CSKA Sofia.
    inside = kept[1:-1]
    return tuple(w for w in kept if w in inside or not _is_year(w, name)) or words(name)


def abbreviates(one: str, other: str) -> bool:
    """Whether each word of the shorter name stands for a word of the longer."""
    if side_mark(one) != side_mark(other):
        # The C of Manchester C is an initial, and marks no third team.
        short, long = sorted((core(one), core(other)), key=lambda some: len(some[-1]))
        initial = short[-1].isalpha() and len(short[-1]) == 1 and long[-1].startswith(short[-1])
        return initial and len(short) > 1 and short[:-1] == long[:-1]
    for split in (core, words):
        short, long = sorted((split(one), split(other)), key=lambda some: len("".join(some)))
        if any(len(part) > 3 for part in short) and _stand_for(short, long):
            return True
    return core(one) == core(other)


def is_part_of(short: str, long: str) -> bool:
    """Whether a name is some of the words of another, as AFC is of AFC Wimbledon."""
    return side_mark(short) == side_mark(long) and set(words(short)) < set(words(long))


@lru_cache(maxsize=1 << 16)
def side_mark(name: str) -> str:
    """What marks a second team, or numbers an invented one."""
    last = "".join(words(name)[1:][-1:])
    if kinds.is_second_team(name):
        return "b" if last in ("2", "ii") or not _MARK.fullmatch(last) else last
    return last if last.isdigit() and not _is_year(last, name) else ""


def marks(name: str) -> list[str]:
    """The parts of a name in which one character makes another club."""
    return [word for word in words(name) if word.isdigit() or word == "w" or _MARK.fullmatch(word)]


def _is_year(word: str, name: str) -> bool:
    """Such as 1909, 04 or the 1 of 1. FC, but not the 12 of Team 12."""
    if not word.isdigit():
        return False
    return (
        len(word) == 4
        or word[0] == "0"
        or (not _FORMS.isdisjoint(words(name)) and word != words(name)[-1])
    )


def _stand_for(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Each part starts a word of its own. An initial counts only beside a whole word."""
    left = list(long)
    for part in sorted(short, key=len, reverse=True):
        fits = [
            word for word in left if word == part or (word.startswith(part) and not part.isdigit())
        ]
        if not fits:
            return False
        left.remove(min(fits, key=len))
    return all(len(part) > 2 for part in short) or not set(short).isdisjoint(long)
