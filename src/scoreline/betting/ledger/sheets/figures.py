"""The odds, money and results in a sheet of bets."""

import re
from collections.abc import Callable, Iterable

from scoreline.betting.ledger.settling import CASHED_OUT
from scoreline.errors import SettingError
from scoreline.odds import to_decimal
from scoreline.odds.formats import checked_odds
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.table import header_key

OPEN, SETTLED = "open", "settled"
_RESULTS = {
    word: outcome
    for outcome, words in {
        "won": "won win w winner yes y true gewonnen ganada ganha gagne vinta green ✓ ✔ ✅",
        "lost": "lost lose loss l loser no n false verloren perdida perdu persa red ✗ ✘ ❌",
        "half won": "halfwon halfwin hw wonhalf winhalf 12win 12won",
        "half lost": "halflost halfloss halflose hl losthalf losehalf 12loss 12lost",
        "part won": "partwon",
        "part lost": "partlost",
        "push": "push pushed refund refunded returned stakereturned",
        "void": "void voided v cancelled canceled postponed abandoned nula anulada storniert",
        CASHED_OUT: "cashedout cashout cashed co",
        OPEN: "open pending unsettled running tbd tbc offen pendiente",
        SETTLED: "settled closed",
    }.items()
    for word in words.split()
}
_CURRENCY = re.compile(r"(?:[a-z]{1,2})?[$£€¥₹₦₽₺]|[^\W\d_]{1,5}\.?", re.IGNORECASE)
_SIGNS = {"gbp": "£", "eur": "€", "usd": "$", "us$": "$", "unit": "u", "units": "u", "pts": "pt"}
_CODES = "u pt aud cad nzd chf sek nok dkk pln czk huf brl mxn zar ngn kes inr jpy kr zł kč"


def is_result(text: str) -> bool:
    return header_key(text) in _RESULTS or text in _RESULTS


def result(text: str) -> str:
    if not is_result(text):
        raise ValueError(
            "which is not one of: won, half won, push, half lost, lost, void, cashed out, open"
        )
    return _RESULTS.get(text) or _RESULTS[header_key(text)]


def odds_reader(header: str, texts: Iterable[str]) -> Callable[[str], float]:
    """A spreadsheet drops the plus of American odds. A header, or minus signs, can show them."""
    whole = [re.fullmatch(r"'?([+−-]?)\d{3,}(\.0)?", text) for text in texts if text[-1].isdigit()]
    signed = all(whole) and any(found and found[1] in ("-", "−") for found in whole)
    stated = re.search(r"american|decimal|fractional|\bus\b", header.lower().replace("_", " "))
    form = stated[0].replace("us", "american") if stated else "american" if signed else None

    def read(text: str) -> float:
        text = text.removeprefix("@").strip()
        try:
            return float(to_decimal(text, form)) if form else checked_odds(text)
        except SettingError as error:
            raise ValueError(f"which cannot be read. {str(error).removesuffix('.')}") from None

    return read


class Money:
    """Reads amounts in one currency. `texts` are figures that show the decimal mark."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = (re.search(r"\d([.,])(\d\d?|\d{4,})(?![\d.,])", text) for text in texts)
        self._marks = {mark[1] for mark in found if mark}
        self._currency: str | None = None

    def __call__(self, text: str) -> float:
        if signs := _CURRENCY.findall(re.sub(r"(?<=\d)[eE][+-]?\d+$", "", text)):
            sign = _SIGNS.get(signs[0].lower(), signs[0].lower()).removesuffix(".")
            if len(signs) > 1 or (sign[-1].isalpha() and sign not in _CODES.split()):
                raise ValueError("which is not an amount")
            if self._currency not in (None, sign):
                raise ValueError(f"but other amounts are in {self._currency}. Use one currency")
            self._currency, text = sign, text.replace(signs[0], "")
        text = re.sub(r"\s|[,.]-$", "", text).lstrip("'").replace("−", "-").removeprefix("+")
        sign, text = ("-", text[1:-1]) if re.fullmatch(r"\(.+\)", text) else ("", text)
        comma = bool(re.search(r",\d*-?$", text)) and text.count(",") == 1
        if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}-?", text):
            if len(self._marks) != 1:
                raise ValueError("in which the mark may be for thousands or decimals. Add .00")
            comma = self._marks == {","}
        return cells.measure(sign + text, comma)


def commission_reader(header: str) -> Callable[[str], float]:
    """The column may hold rates or amounts, so a bare number must be a usual rate."""

    def read(text: str) -> float:
        value = cells.number(text.removesuffix("%").strip())
        if text.endswith("%") or ("%" in header and value >= 0.5):
            return value / 100
        if "rate" in header.lower() or (value <= 0.1 and round(value * 200, 9).is_integer()):
            return value
        raise ValueError("which may be a rate or an amount. Write 2%, or pass --ignore")

    return read
