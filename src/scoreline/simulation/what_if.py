"""Results that a user fixes. They change the table, not the teams' strengths."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scoreline.arrays import Ints
from scoreline.errors import SettingError, TeamError
from scoreline.rules.matches import number_of
from scoreline.rules.tally import Scores
from scoreline.simulation.sampler import Block

WhatIf: TypeAlias = str | Iterable[str] | Mapping[tuple[str, str], Any]

_RESULT = r"(\d{1,2}) ?[-–:] ?(\d{1,2})|beats?|draws?(?: with)?|loses?(?: to)?"
_SIGNS = {"b": 1, "d": 0, "l": -1}
_WORDS = {"home": "beat", "draw": "draw", "away": "lose"}


class FixedResult(NamedTuple):
    first: int
    second: int
    sign: int  # of the first team's goals less the second's
    score: tuple[int, int] | None
    text: str

    def turned(self) -> "FixedResult":
        score = self.score and (self.score[1], self.score[0])
        return FixedResult(self.second, self.first, -self.sign, score, self.text)

    def impose(self, block: Block, scores: Scores, row: int) -> None:
        """Without a score, the match is replayed until it ends the right way."""
        if self.score:
            scores[row] = self.score[0] << 6 | self.score[1]
            return
        for _ in range(40):
            goals = scores[row].astype(np.int16)
            wrong = np.sign((goals >> 6) - (goals & 63)) != self.sign
            if not wrong.any():
                return
            scores[row, wrong] = block.play(slice(row, row + 1))[0, wrong]
        scores[row, wrong] = {1: 2 << 6 | 1, 0: 1 << 6 | 1, -1: 1 << 6 | 2}[self.sign]


def play(block: Block, fixed: dict[int, FixedResult]) -> Scores:
    """Scores [fixture, run], with the results that are fixed for some fixtures."""
    scores = block.play()
    for row, result in fixed.items():
        result.impose(block, scores, row)
    return scores


def parse(what_if: WhatIf, teams: list[str]) -> list[FixedResult]:
    if isinstance(what_if, Mapping):
        what_if = [f"{home} {_in_words(result)} {away}" for (home, away), result in what_if.items()]
    return [
        _parse(str(text), teams) for text in ([what_if] if isinstance(what_if, str) else what_if)
    ]


def _in_words(result: Any) -> str:
    if isinstance(result, tuple | list):
        return "-".join(map(str, result))
    return _WORDS.get(str(result).lower(), str(result))


def _parse(text: str, teams: list[str]) -> FixedResult:
    text, failure = " ".join(text.split()), None
    # A name may hold digits or one of the words, so try each place where a result could stand.
    for found in re.finditer(rf"(?= ({_RESULT}) )", text, re.IGNORECASE):
        names = text[: found.start()], text[found.end(1) + 1 :]
        try:
            first, second = (number_of(name, teams) for name in names)
        except TeamError as error:
            failure = error
            continue
        if found[2] is None:
            return FixedResult(first, second, _SIGNS[found[1][0].lower()], None, text)
        score = int(found[2]), int(found[3])
        if max(score) > 63:
            raise SettingError(f"{text!r} has more than the 63 goals that a side may score here.")
        return FixedResult(first, second, int(np.sign(score[0] - score[1])), score, text)
    raise failure or SettingError(
        f'Write a result as in "Arsenal 2-1 Chelsea" or "Arsenal beat Chelsea", not {text!r}.'
    )


def assign(
    fixed: list[FixedResult], pairs: Ints
) -> tuple[dict[int, FixedResult], list[FixedResult]]:
    """Give each result the next match of its teams, preferring the first-named at home.

    Returns the results by their match's position in `pairs`, and those that found no match.
    """
    taken: dict[int, FixedResult] = {}
    left = []
    for result in fixed:
        options = [
            (int(row), way)
            for way in (result, result.turned())
            for row in np.flatnonzero((pairs[0] == way.first) & (pairs[1] == way.second))
            if row not in taken
        ]
        if options:
            taken[options[0][0]] = options[0][1]
        else:
            left.append(result)
    return taken, left
