"""Which column of a sheet of bets holds what."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from fnmatch import fnmatch

from scoreline.betting.ledger.sheets.figures import is_result
from scoreline.errors import DataError, SettingError
from scoreline.sources.sheets.shapes import Cells
from scoreline.sources.sheets.table import Table, header_key
from scoreline.sources.sheets.words import readings

_SPELLINGS = {
    "date": "date day",
    "match_date": "matchdate eventdate gamedate fixturedate kickoff ko starttime eventstart",
    "placed_at": "placedat placed dateplaced placeddate betplaced betdate timeplaced placedon",
    "match": "match fixture event game teams",
    "home": "home",
    "away": "away",
    "competition": "competition league",
    "season": "season",
    "selection": "selection pick tip bet betdescription description beton tipp wette apuesta "
    "aposta pari pronostic pronostico scommessa",
    "market": "market bettype type side period half wagertype",
    "line": "line handicap hcp ah spread",
    "lay": "lay laid backlay backorlay bl",
    "odds": "odds price oddstaken pricetaken avgodds averageodds oddsmatched avgoddsmatched "
    "matchedodds legodds decimalodds americanodds usodds fractionalodds",
    "total_odds": "totalodds combinedodds accaodds",
    "stake": "stake staked wager wagered amount betamount betsize stakeamount amountstaked "
    "totalstake risk units backerstake backersstake einsatz importe monto valor mise puntata inzet",
    "liability": "liability",
    "bookmaker": "bookmaker bookie book sportsbook exchange site",
    "commission": "commission comm commissionrate",
    "paper": "paper paperbet",
    "result": "result status outcome wl winloss winlose wonlost won win betresult betstatus",
    "profit": "profit pl pnl profitloss profitandloss net netprofit gewinn beneficio ganancia "
    "lucro benefice profitto winst",
    "returned": "return returns returned payout",
    "accumulator": "accumulator acca accaid accumulatorid parlay parlayid multiple slip slipid "
    "betslip ticket ticketid",
    "leg_result": "legresult legoutcome",
    "": "id no betid betno ref notes note comment comments tipster sport clv closeodds balance "
    "bankroll roi time score",
}
ROLES = tuple(filter(None, _SPELLINGS))
KEYS = {key: role for role, keys in _SPELLINGS.items() for key in keys.split()}
# The same in other languages, by the tags of their words.
_TAGS: dict[tuple[str, ...], str] = {
    **{(role,): role for role in ROLES},
    **{(side, "team"): side for side in ("home", "away")},
    ("date", "time"): "date",
    ("league",): "competition",
}
_SEVERAL = ("selection", "market", "result")
_WAYS = {"back", "lay", "b", "l"}
_UNITS = re.compile(r"\(.*\)|\[.*\]|\b(in )?(gbp|eur|usd|utc)$", re.IGNORECASE)
# Words that change what a bet pays, and so cannot be left unread.
_MATTERS = re.compile(r"lay|laid|eachway|ew|freebet|(1st|2nd|first|second)half|paper|inplay|live")


class Headers:
    """The headers of each role. `columns` names some, and `ignore` leaves some unread."""

    def __init__(self, table: Table, columns: Mapping[str, str], ignore: Collection[str]) -> None:
        self.of: dict[str, list[str]] = defaultdict(list)
        self.unread: list[str] = []
        for role, typed in columns.items():
            if role not in ROLES:
                raise SettingError(f"A bet has no {role!r}. Use one of: {', '.join(ROLES)}.")
            if (header := typed if typed in table.frame else table.find(typed)) is None:
                raise DataError(f"{table.name} has no column {typed!r}.")
            self.of[role].append(header)
        named = {header for headers in self.of.values() for header in headers}
        for header in table.frame.columns:
            if header in named or any(fnmatch(header.lower(), p.lower()) for p in ignore):
                continue
            found = _role(table, header)
            if found is None or found in columns:
                _check_harmless(table, header)
                self.unread.append(header)
            elif found:
                self.of[found].append(header)
        self._check(table)

    def __getitem__(self, role: str) -> str | None:
        return next(iter(self.of.get(role, ())), None)

    def _check(self, table: Table) -> None:
        if self["date"] and self["match_date"] and not self["placed_at"]:
            self.of["placed_at"] = self.of.pop("date")
        if not self["selection"] and self["market"]:
            self.of["selection"] = self.of.pop("market")
        for role, headers in self.of.items():
            if len(headers) > 1 and role not in _SEVERAL:
                raise DataError(
                    f"{table.name}: both {headers[0]!r} and {headers[1]!r} may be the {role}. "
                    f"Choose with --column {role}=HEADER (columns= in Python)."
                )
        needed = ("date match_date placed_at", "selection", "odds total_odds", "stake liability")
        for roles in map(str.split, needed):
            if not any(self[role] for role in roles):
                raise DataError(
                    f"{table.name} has no column for the {roles[0]}. A sheet of bets needs date, "
                    f"match, selection, odds and stake. Name it with --column {roles[0]}=HEADER "
                    "(columns= in Python)."
                )


def _role(table: Table, header: str) -> str | None:
    """None for a column that is not known, and "" for one that is not needed."""
    text, cells = _UNITS.sub("", header), Cells(table, header)
    key, words = re.sub(r"[\W_]", "", header_key(text)), readings(text)[0]
    plain = not (words.unknown or words.numbers or words.bookmaker)
    role = KEYS.get(key, _TAGS.get(words.tags) if plain else None)
    if not cells:  # an empty column of results says that the bets are open, whatever their profit
        needed = ("selection", "odds", "stake", "date", "match_date", "result")
        return role if role in needed else ""
    ways = _WAYS if role in ("market", "selection") else {"back", "lay"}
    if {cell.lower() for cell in cells.counts} <= ways:
        return "lay"
    if role == "match_date" and cells.are("clock") and not cells.fit("date"):
        return ""
    if role == "selection" and cells.are("number") and not set(cells.counts) <= {"1", "2", "12"}:
        return None
    if role == "result" and not any(map(is_result, cells.counts)):
        if key == "outcome" and not cells.are("score"):
            return "selection"
        if cells.are("score") or set(cells.counts) <= {"H", "D", "A"}:
            return ""
        return "profit" if key in ("wl", "winloss", "wonlost") else None if key == "win" else role
    return role


def _check_harmless(table: Table, header: str) -> None:
    if header_key(header) in ("currency", "ccy") and len(Cells(table, header).counts) > 1:
        raise DataError(f"{table.name} has several currencies. Convert the amounts to one.")
    flagged = _MATTERS.fullmatch(header_key(header))
    cells, codes = table.distinct(header)
    for code, cell in enumerate(cells):
        key = header_key(cell or "no")
        if _MATTERS.fullmatch(key) or (flagged and key not in ("no", "n", "0", "false")):
            table.refuse(
                int((codes == code).argmax()),
                f"{header} is {cell!r}, which may change what the bet pays. Name the column with "
                "--column, or pass --ignore (columns= and ignore= in Python)",
            )
