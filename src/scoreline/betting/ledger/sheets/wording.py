"""What a bet is on, from words such as "Arsenal -0.5" or "Both teams to score: yes"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from scoreline.betting.ledger.slips import Leg, checked_selection, find_match
from scoreline.betting.selections import Selection
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.markets.catalogue import MarketName
from scoreline.odds.formats import checked_odds
from scoreline.sources.columns.bets import bet_of
from scoreline.sources.sheets.odds_formats import bookmaker, parse_line
from scoreline.sources.sheets.shapes import teams_of
from scoreline.teams import fold
from scoreline.teams.names import aliases

_LONGEST = 200  # characters
_NAME_WORDS = 6
_SHORT = {"o": "over ", "u": "under "}
_NUMBER = r"\d+(?:\.\d+|,(?:5|50|25|75|0)(?![\d.]))?"
_SPLIT = rf"(?:\s*[,/]\s*[+-]?{_NUMBER})?"
# A number is a line if it has a sign or a fraction, is zero, or follows a word that takes one.
_LINE = re.compile(
    rf"(?<![\w.])(?<!\d )[+-]{_NUMBER}{_SPLIT}"
    rf"|(?:(?<=over)|(?<=under)|(?<=\bah)|(?<=handicap)) ?[+-]?{_NUMBER}{_SPLIT}(?!\w)"
    rf"|(?<![\w.])(?:\d+[,/] ?)?\d+[.,]\d+{_SPLIT}|(?<=home |away )(?:0|pk)(?![\w.:-])"
)
_SCORE = re.compile(r"(?<![\w.+-])(\d\d?) ?[-:] ?(\d\d?)(?![\w.])")
_THREE_WAY = re.compile(r"(3|three)[ -]?way|1x2|european|match odds|result|money ?line|\bto win")
_TYPED = re.compile(
    r"(?:(?P<how>back|lay) +)?(?:(?P<stake>\d+(?:\.\d+)?) +on +)?(?P<words>.+)"
    r"@ *(?P<odds>\S+)(?: +(?:at +)?(?P<bookmaker>.+))?",
    re.IGNORECASE,
)
Sides = tuple[tuple[str, ...], tuple[str, ...]]  # the spellings of the home side, and of the away


class Typed(NamedTuple):
    """A bet in one line: "lay 10 on Arsenal v Chelsea: over 2.5 @ 1.9 smarkets"."""

    teams: tuple[str, str] | None
    words: str
    odds: float
    stake: float | None
    bookmaker: str | None
    lay: bool


def read_typed(text: str, example: str) -> Typed:
    found = _TYPED.fullmatch(" ".join(text.split())) if len(text) <= _LONGEST else None
    if found is None:
        raise SettingError(f"Write a bet as in {example!r}, not {text[:_LONGEST]!r}.")
    teams, words = split_match(found["words"].strip())
    return Typed(
        teams,
        words,
        checked_odds(found["odds"]),
        float(found["stake"]) if found["stake"] else None,
        found["bookmaker"] and bookmaker(found["bookmaker"]),
        (found["how"] or "").lower() == "lay",
    )


def read_legs(texts: Sequence[str], history: History) -> list[Leg]:
    """An accumulator's legs. Each is on its pair's next fixture, unless it starts with a date."""
    example = "Arsenal v Chelsea: over 2.5 @ 1.9"
    if isinstance(texts, str) or len(texts) < 2 or not all(isinstance(t, str) for t in texts):
        raise SettingError(f"An accumulator has two legs or more, each as in {example!r}.")
    legs = []
    for text in texts:
        day = re.match(r"\s*(\d{4}-\d\d-\d\d)\s", text)
        typed = read_typed(text[day.end() :] if day else text, example)
        if typed.teams is None or typed.stake or typed.bookmaker:
            raise SettingError(f"Write a leg as in {example!r}, not {text!r}.")
        match = find_match(history, *typed.teams, day[1] if day else None)
        sides = (match.home, typed.teams[0]), (match.away, typed.teams[1])
        pick, lay = read_pick(typed.words, sides=sides)
        if lay or typed.lay:
            raise SettingError("A leg of an accumulator cannot be laid.")
        legs.append(Leg(match, pick, typed.odds))
    return legs


def split_match(text: str) -> tuple[tuple[str, str] | None, str]:
    """The teams and the rest of "Arsenal v Chelsea: over 2.5"."""
    for mark in re.finditer(r": | [-–/|] |, ", text):
        with suppress(ValueError):
            return teams_of(text[: mark.start()])[:2], text[mark.end() :]
    return None, text


def read_pick(
    selection: str, others: Sequence[str] = (), line: float | None = None, sides: Sides = ((), ())
) -> tuple[Selection, bool]:
    """A bet's selection, and whether the words say that it is laid. `others` name its market."""
    if len(selection) + sum(map(len, others)) > _LONGEST:
        raise SettingError(f"A bet is described in at most {_LONGEST} characters.")
    found = _pick(tuple(_with_sides(text, sides) for text in (*others, selection)), line)
    if found is None:
        team = sides[0][0] if sides[0] else "home"
        raise SettingError(
            f"{' / '.join([*others, selection])!r} is not a bet that is understood. Write it as "
            f"{team}, draw, {team} -0.5, over 2.5, btts yes or correct score 2-1."
        )
    return found


@lru_cache(maxsize=1 << 14)
def _pick(texts: tuple[str, ...], line: float | None) -> tuple[Selection, bool] | None:
    lay = any(re.search(r"\blay\b", text) for text in texts)
    if lay and any(re.search(r"\bback\b", text) for text in texts):
        raise SettingError("It says both back and lay.")
    plain = [re.sub(r"\b(back|lay)\b", "", text).strip(" :") for text in texts]
    *markets, selection = [text for text in plain[:-1] if text] + plain[-1:]
    if len(markets) == 1:  # as an export has them
        with suppress(SettingError):
            return checked_selection(markets[0], selection, line), lay
    words = " ".join([*markets, selection])
    if score := _SCORE.search(selection):
        pick = _correct_score(words.replace(score[0], " "), int(score[1]), int(score[2]))
        return (pick, lay) if pick and line is None else None
    own, theirs = _lines(selection) | ({line} - {None}), _lines(" | ".join(markets))
    bare = [_LINE.sub(" ", text).replace(" and ", " & ") for text in (*markets, selection)]
    bet = bet_of("", *(text for text in bare if text.strip()))
    if bet is None or bet.bookmaker or bet.line is not None or _says_more(words, bet.market):
        return None
    if len(own) > 1 or len({abs(n or 0) for n in own | theirs}) > 1:
        raise SettingError("It has two different lines.")
    at, market = next(iter(own or theirs), None), bet.market
    if at is not None and market in ("1x2", "handicap"):
        unsigned = market == "1x2" and line is None and at and not re.search(r"[+-]\d", words)
        if _THREE_WAY.search(words) or unsigned:
            return None
        if at and not own and bet.selection == "away":
            raise SettingError("The line may be either side's. Put it after the team: away +0.5.")
        market = "handicap"
    return checked_selection(str(MarketName(bet.of, bet.period, market)), bet.selection, at), lay


def _lines(text: str) -> set[float | None]:
    try:
        return {parse_line(found) for found in _LINE.findall(text)}
    except ValueError:
        raise SettingError(f"{text!r} has no line such as 2.25 or -0.5.") from None


def _says_more(words: str, market: str) -> bool:
    """Whether a word that `bet_of` ignores makes this another bet, as in "home to score"."""
    unread = {"1x2": r"score|goal|both", "total": r"\bteam\b|both|(3|three)[ -]?way"}.get(market)
    return bool(unread and re.search(unread, words))


def _correct_score(words: str, first: int, second: int) -> Selection | None:
    """A team that is named is the winner: "away 2-1" is 1-2."""
    named = re.findall(r"\b(?:home|away|draw)\b", words)
    rest = re.sub(r"\b(home|away|draw|to win|win|correct score|exact score|score|cs)\b", "", words)
    bet = bet_of("", f"{rest} correct score 0-0")
    if named == ["away"]:
        first, second = sorted((first, second))
    winner = "draw" if first == second else "home" if first > second else "away"
    if bet is None or bet.bookmaker or named not in ([], [winner]) or re.search(r"\d\b|&", rest):
        return None
    return Selection(bet.of, bet.period, "correct-score", f"{first}-{second}", None)


@lru_cache(maxsize=1 << 16)
def _with_sides(text: str, sides: Sides) -> str:
    """In lower case, with "home" and "away" for the teams' names."""
    text = re.sub(r"(?<=\w)½", ".5", text.replace("−", "-").replace("–", "-"))
    words = list(re.finditer(r"[^\W_]+", text))
    parts, done, at = [], 0, 0
    while at < len(words):
        for end in range(min(at + _NAME_WORDS, len(words)), at, -1):
            start, stop = words[at].start(), words[end - 1].end()
            if not (side := _side(fold(text[start:stop]), sides)):
                continue
            # Mainz 05 is a name, and Mainz +0.5 is not.
            lined = re.search(r"[+-]\d|\d[.,]\d", text[start : stop + 2].removesuffix("-"))
            if not (lined and text[stop - 1].isdigit()):
                parts += [text[done:start], f" {side} "]
                done = stop
                break
        else:
            end = at + 1
        at = end
    text = " ".join(re.sub(r"[()\[\]]", " ", "".join([*parts, text[done:]])).lower().split())
    return re.sub(r"(?<![\w/])([ou]) ?(?=\d)", lambda short: _SHORT[short[1]], text)


def _side(key: str, sides: Sides) -> str | None:
    if key in ("home", "away", "draw", "over", "under", "yes", "no"):
        return None
    meant = set(aliases().get(key, ()))
    spelled = [any(fold(name) == key for name in names) for names in sides]
    if not any(spelled) and meant:
        spelled = [
            any(meant.intersection(aliases().get(fold(name), ())) for name in names)
            for names in sides
        ]
    return ("home", "away")[spelled.index(True)] if sum(spelled) == 1 else None
