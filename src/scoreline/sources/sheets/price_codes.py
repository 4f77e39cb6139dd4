"""football-data.co.uk's codes for price columns, such as B365H, which users' tables copy."""

import re
from functools import lru_cache

from scoreline.sources.sheets.books import Book
from scoreline.sources.sheets.odds_formats import bookmaker
from scoreline.sources.sheets.table import Table, header_key

_CODES = (
    "B365 BS BW GB IW LB PS P SO SB SJ SY VC WH BF BFD BMGM BV CL PP SKB 1XB BFE Max Avg BbMx BbAv"
)


def price_columns(table: Table) -> list[Book]:
    # Result files of the extra leagues hold closing prices only, whatever the headers say.
    all_closing = bool(table.find("HG") and not table.find("Div"))
    # `header_key` drops the point, so totals are found as B365>25.
    have = table.headers
    books: dict[tuple[str, str, bool], Book] = {}
    for book in _every_book(_codes(tuple(have))):
        if book.odds_1 in have and book.odds_2 in have and (book.odds_x or book.odds_1) in have:
            line = book.line
            if isinstance(line, str) and not (line := table.find(*line.split())):
                continue
            key = (book.bookmaker, book.market, book.closing or all_closing)
            draw = have[book.odds_x] if book.odds_x else None
            books.setdefault(key, Book(*key, have[book.odds_1], draw, have[book.odds_2], line))
    return list(books.values())


def is_price_code(header: str) -> bool:
    """Whether a header is, or repeats, the code of a price or line."""
    return header_key(re.sub(r"\.\d$", "", header)) in _published()


@lru_cache(maxsize=1)
def _published() -> set[str]:
    """The keys of every price and line. One file has lost the ends of some, as in LB."""
    books = _every_book(_CODES)
    lines = " ".join(book.line for book in books if isinstance(book.line, str))
    prices = {key for book in books for key in book[3:6] if key}
    return prices.union(f"{lines} {_CODES}".lower().split())


@lru_cache(maxsize=256)
def _codes(keys: tuple[str, ...]) -> str:
    """The site adds bookmakers every season, each with an early and a closing 1X2 book."""
    stems = [key[:-2] for key in keys if re.fullmatch(r"\w{2,5}ch", key)]
    new = [
        stem
        for stem in stems
        if stem not in _CODES.lower().split()
        and {stem + end for end in ("h", "d", "a", "cd", "ca")} <= set(keys)
    ]
    return " ".join([_CODES, *new])


@lru_cache(maxsize=16)
def _every_book(codes: str) -> list[Book]:
    """Spelled out, because no pattern tells VCH (early) from VCCH, or BFD (a draw) from BFDH."""
    books = []
    for code in codes.lower().split():
        name = bookmaker("ps" if code == "p" else code)
        for closing, stem in ((False, code), (True, code + "c")):
            lines = "AHCh" if closing else f"{code}AH AHh BbAHh"
            books += [
                Book(name, "1x2", closing, stem + "h", stem + "d", stem + "a"),
                Book(name, "total", closing, stem + ">25", None, stem + "<25", 2.5),
                Book(name, "handicap", closing, stem + "ahh", None, stem + "aha", lines),
            ]
    return books
