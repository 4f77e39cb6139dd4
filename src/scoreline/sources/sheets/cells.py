"""What one cell may say: a name, a count, a number, a season, a flag."""

import math
import re
import unicodedata
from functools import lru_cache

from scoreline.sources.sheets import statuses

_TRUE = "true t yes y 1 1.0 1,0 x wahr ja j verdadero si sí verdadeiro sim vrai oui vero sì waar"
_FALSE = "false f no n 0 0.0 0,0 falsch nein falso nao não faux non onwaar nee"
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


@lru_cache(maxsize=1 << 14)
def name(text: str) -> str:
    """A name in one Unicode form, less the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+@-])", "", " ".join(unicodedata.normalize("NFKC", text).split()))


def number(text: str) -> float:
    """A number with a decimal point or comma. Nothing that we read runs to thousands."""
    text = unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-").lstrip("'")
    try:
        value = float(re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text))  # as accountants write a minus
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("which is not a number")
    return value


def measure(text: str, decimal_comma: bool = False) -> float:
    """A number of any size, in which `73,297` has a thousands separator."""
    mark = "." if decimal_comma or text.count(".") > 1 else ","
    if re.match(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+(?!\d)", text):
        text = text.replace(mark, "")
    return number(re.sub(r"(?<=\d)[\s'](?=\d{3})", "", text))


def count(text: str) -> int:
    value = number(text)
    if not (value.is_integer() and 0 <= value < 200):
        advice = "" if value.is_integer() else ". Expected goals go in home_xg and away_xg"
        raise ValueError(f"which is not a whole number from 0 to 199{advice}")
    return int(value)


def goals(text: str) -> int | None:
    return None if statuses.status(text) in statuses.NOT_PLAYED_OUT else count(text)


def expected_goals(text: str) -> float:
    if not 0 <= (value := number(text)) <= 30:
        raise ValueError("which is not a number of expected goals from 0 to 30")
    return value


def flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError("which is neither true nor false")
    return _FLAGS[text.lower()]


def season(text: str) -> str:
    """`2023/24` for any spelling of two years in a row; other labels as they are."""
    text = re.sub(r"^([12])[,.\s](\d{3})$", r"\1\2", text.removesuffix(".0"))
    text = re.sub(r"^(\d{4})\s*[-–/]\s*\1$", r"\1", text)
    found = re.fullmatch(r"(\d\d)?(\d\d)\s*[-–/_ ]?\s*(?:\d\d)?(\d\d)", text)
    if not found or (int(found[2]) + 1) % 100 != int(found[3]) or text in ("1920", "2021"):
        return text
    return f"{found[1] or (19 if int(found[2]) >= 50 else 20)}{found[2]}/{found[3]}"


def round_name(text: str) -> str:
    """A name, in which a spreadsheet's 3.0 is 3."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", name(text))
