"""A score as it is written, and the score after 90 minutes that follows from it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from scoreline.sources.sheets import statuses
from scoreline.sources.sheets.statuses import AWARDED, CANCELLED, EXTRA_TIME, PLAYED, SHOOTOUT
from scoreline.text import alphanumeric

Pair = tuple[int, int]
# A score for extra time is the running total ("follows"), or a copy of the main score ("repeats"),
# or only the goals of extra time, which are "included" in the main score or "left out" of it.
ExtraTime = Literal["follows", "repeats", "included", "left out"]

_DASH = r"\s*(?:[-–—−]{1,2}|[:x×])\s*"
_PAIR = re.compile(rf"(\d{{1,2}}){_DASH}(\d{{1,2}})(?![\d:/-])")
_KICKS_AROUND = re.compile(
    rf"(?:\((\d+)\)\s*(\d\d?)|(\d\d?)\s*\((\d+)\)){_DASH}(?:(\d\d?)\s*\((\d+)\)|\((\d+)\)\s*(\d\d?))"
)
_AS_DATE = re.compile(r"\d+([-/.])\d+\1\d+|\d\d?[-. ]+[^\W\d]{3}$|[^\W\d]{3}[-. ]\d\d$|\d{5}$")
_NO_SCORE = re.compile(r"vs?\.?|x|@|[-–—:?_ ]+")
_HALF, _AGGREGATE = "half", "aggregate"
_LABELS = {
    **dict.fromkeys(("ht", "halftime", "hz", "mt", "rust"), _HALF),
    **dict.fromkeys(("agg", "aggregate", "onagg", "onaggregate"), _AGGREGATE),
    **dict.fromkeys(("p", "ns"), SHOOTOUT),
}
_MOST_GOALS_BEFORE_KICKS = 1  # 3-2 is a common score of a shoot-out, and 2-1 a rare one


class Written(NamedTuple):
    """What a cell or a row says about the score."""

    main: Pair | None = None
    ninety: Pair | None = None  # where it is stated apart from the main score
    half: Pair | None = None
    extra: Pair | None = None
    kicks: Pair | None = None
    marks: frozenset[str] = frozenset()  # statuses

    def swapped(self) -> "Written":
        """With the other side first."""
        main, ninety, half, extra, kicks = (pair and (pair[1], pair[0]) for pair in self[:5])
        return Written(main, ninety, half, extra, kicks, self.marks)


class Score(NamedTuple):
    """Goals after 90 minutes, and who went through if that took longer."""

    home: int | None = None
    away: int | None = None
    winner: str | None = None
    status: str | None = None  # as in a batch


def first_pair(text: str) -> Pair | None:
    """The first score in a cell such as `0:3, 0:1`. None where it only has words."""
    if (found := _PAIR.match(text.lower().lstrip("'(["))) and not _AS_DATE.match(text):
        return int(found[1]), int(found[2])
    return written(text).main if re.search(r"\d", text) else None


def is_score(text: str) -> bool:
    """Whether a cell starts as a score does, whatever follows."""
    text = text.lower().lstrip("'([")
    return bool(_PAIR.match(text) or _KICKS_AROUND.match(text) or _KICKS_AROUND.match(f"({text}"))


@lru_cache(maxsize=1 << 12)
def written(text: str) -> Written:
    """Read a score and all that follows it. Raises `ValueError` for any part that is not known."""
    text = re.sub(r"^[(\[]([^()\[\]]*)[)\]]$", r"\1", text.lower().lstrip("'"))
    if found := _KICKS_AROUND.match(text):
        kicks_1, home, home_too, kicks_1_too, away, kicks_2, kicks_2_too, away_too = found.groups()
        kicks = f"{kicks_1 or kicks_1_too}-{kicks_2 or kicks_2_too}"
        text = f"{home or home_too}-{away or away_too} {text[found.end() :]} ({kicks} pens)"
    if _PAIR.match(text) and not _AS_DATE.match(text.split()[0]):
        return _assembled(_labelled(text))
    if _NO_SCORE.fullmatch(text):
        return Written()
    if said := statuses.status(text):
        if said in (PLAYED, EXTRA_TIME, SHOOTOUT):
            raise ValueError("which gives no score. Write it as 2-1, or leave it empty")
        return Written(marks=frozenset([said]))
    if _AS_DATE.match(text):
        raise ValueError(
            "which is a date: a spreadsheet makes one of 2-1. Format the column as text and "
            "type the score again, or give each side's goals a column"
        )
    raise ValueError("which is not a score. Write it as 2-1, or leave it empty")


def _labelled(text: str) -> list[tuple[Pair | None, str | None]]:
    """Each pair with the words that follow it in its brackets, or else those before it."""
    found: list[tuple[Pair | None, str | None]] = []
    for part in re.split(r"[()\[\],;]", text):
        pieces = _PAIR.split(part)
        labels = [_label(words) for words in pieces[::3]]
        pairs = [(int(h), int(a)) for h, a in zip(pieces[1::3], pieces[2::3], strict=True)]
        if pairs and labels[-1] is None:
            found += zip(pairs, labels, strict=False)
        else:
            found += zip(pairs, labels[1:], strict=True)
            found += [(None, labels[0])] if labels[0] else []
    return found


def _label(words: str) -> str | None:
    if not words.strip(" ./"):
        return None
    label = _LABELS.get(alphanumeric(words)) or statuses.status(words.strip())
    if not label:
        raise ValueError(
            f"in which {words.strip()!r} is not understood. After a score, write aet, pens, "
            "awarded or abandoned, or nothing"
        )
    return label


def _assembled(parts: list[tuple[Pair | None, str | None]]) -> Written:
    (main, own), *others = parts
    assert main
    labels = {label for _, label in parts if label}
    if own == _HALF or (None, _HALF) in others:
        labels.add(statuses.UNFINISHED)
    named = {label: pair for pair, label in others if pair and label}
    bare = [pair for pair, label in others if pair and not label]
    ninety, half, extra, kicks = (named.get(n) for n in (PLAYED, _HALF, EXTRA_TIME, SHOOTOUT))
    if own == SHOOTOUT and (extra or ninety):
        main, kicks, extra = extra or ninety or main, main, None
    decisive = bare and not ahead(*main) and not kicks and ahead(*bare[-1])
    if decisive and (SHOOTOUT in labels or not within(bare[-1], main)):
        kicks = bare.pop()
        labels.add(SHOOTOUT)
    if not all(within(pair, main) for pair in bare):
        raise ValueError("in which the score in brackets is not understood")
    if bare and labels & {EXTRA_TIME, SHOOTOUT}:
        # The scores of the periods come in either order, and that after 90 minutes is the larger.
        bare.sort(key=sum)
        if len(bare) > 1 or (not ahead(*bare[0]) and bare[0][0] == min(main)):
            ninety = ninety or bare.pop()
    half = half or next(iter(bare), None)
    return Written(main, ninety, half, extra, kicks, frozenset(labels - {_HALF, _AGGREGATE}))


def settle(said: Written, extra_time: ExtraTime | None = None, deficit: int = 0) -> Score:
    """The result. Unless `extra_time` says how the table gives it, this score alone decides.

    `deficit` is the home side's from a first leg.
    """
    if said.marks & statuses.NO_RESULT and AWARDED not in said.marks:
        put_off = said.marks & {statuses.POSTPONED, statuses.UNFINISHED}
        return Score(
            status=CANCELLED if CANCELLED in said.marks else "scheduled" if put_off else None
        )
    final = said.main or said.ninety
    if AWARDED in said.marks:
        return Score(*final, None, AWARDED) if final else Score(status=AWARDED)
    if final is None:
        return Score()
    kicks = said.kicks if said.kicks and ahead(*said.kicks) else None
    if said.ninety:
        return Score(*said.ninety, ahead(*(kicks or _after(said.ninety, said.extra or final))))
    if only_kicks(said, deficit):
        return Score(winner=ahead(*final), status="missing" if deficit else "drawn")
    if kicks and final not in (kicks, said.extra) and within(kicks, final):
        home, away = less(final, kicks)
        final = (home, away) if home - away == deficit else final  # the kicks were added to it
    winner = ahead(*kicks) if kicks else None
    if said.extra and any(said.extra):
        how = extra_time or how_extra_time([(final, said.extra)])
        if how != "repeats":
            ninety = less(final, said.extra) if how == "included" else final
            return Score(*ninety, winner or ahead(*_after(ninety, said.extra)))
    elif not said.marks & {EXTRA_TIME, SHOOTOUT}:
        return Score(*final, winner)
    if winner and not deficit and ahead(*final) not in (None, winner):  # an unmarked second leg
        return Score(*final, winner)
    ninety = level_at_ninety(final, deficit) or final
    return Score(*ninety, winner or ahead(*less(final, ninety)))


def only_kicks(said: Written, deficit: int = 0) -> bool:
    """Whether the score given is the shoot-out's, so that the match's own is not known."""
    if not said.main or said.ninety or said.extra or said.main[0] - said.main[1] in (0, deficit):
        return False
    if said.kicks and any(said.kicks):
        return said.kicks == said.main
    # Some sites add one goal for the winner of the shoot-out.
    one_added = min(said.main) <= _MOST_GOALS_BEFORE_KICKS and max(said.main) - min(said.main) == 1
    return SHOOTOUT in said.marks and not one_added


def how_extra_time(scores: list[tuple[Pair, Pair]]) -> ExtraTime:
    """From the main score and the extra-time score of each match that has both."""
    if all(main == extra for main, extra in scores):
        return "repeats"
    if all(within(main, extra) for main, extra in scores):
        return "follows"
    levelled = sum(bool(ahead(*main)) - bool(ahead(*less(main, extra))) for main, extra in scores)
    inside = all(within(extra, main) for main, extra in scores)
    return "included" if inside and levelled > 0 else "left out"


def level_at_ninety(final: Pair, deficit: int = 0) -> Pair | None:
    """The highest score within `final` that leaves a tie level, as it was if it had extra time."""
    away = min(final[1], final[0] - deficit)
    return (away + deficit, away) if min(away, away + deficit) >= 0 else None


def ahead(home: int, away: int) -> str | None:
    return None if home == away else "home" if home > away else "away"


def within(part: Pair, whole: Pair) -> bool:
    return part[0] <= whole[0] and part[1] <= whole[1]


def less(whole: Pair, part: Pair) -> Pair:
    return whole[0] - part[0], whole[1] - part[1]


def _after(ninety: Pair, later: Pair) -> Pair:
    """The goals scored after 90 minutes, whether or not `later` includes the earlier ones."""
    return less(later, ninety) if within(ninety, later) else later
