"""A user's own table as a batch: the order in which its columns are read."""

import polars as pl

from scoreline.sources.batch import OWN_TABLE, Batch, Options, no_prices, no_quotes
from scoreline.sources.columns.detection import detect_columns
from scoreline.sources.columns.fixtures import plain_columns, read_fixtures
from scoreline.sources.columns.match_status import check_last_results
from scoreline.sources.columns.prices import as_books
from scoreline.sources.columns.quotes import Quotes
from scoreline.sources.columns.results import read_results
from scoreline.sources.columns.statistics import read_context, read_statistics
from scoreline.sources.columns.team_rows import from_the_home_side, one_row_a_match
from scoreline.sources.sheets.conventions import match_rows
from scoreline.sources.sheets.table import Table, tidy


def parse(table: Table, options: Options) -> Batch:
    headers = tuple(table.frame.columns)
    columns, markets = detect_columns(one_row_a_match(tidy(table), options), options)
    table.check_width()
    table, found, away_first = plain_columns(columns)
    table, set_aside = match_rows(table, found)
    if table.frame.is_empty():
        return Batch(table.name, OWN_TABLE, pl.DataFrame(), columns=headers)
    matches = read_fixtures(columns, table, found, options)
    matches = matches.hstack(read_results(columns, table, matches, away_first, set_aside))
    check_last_results(columns, matches)
    matches = matches.hstack(read_statistics(table, found, matches, set_aside))
    if columns.follows_a_team and "ground" in found:
        matches = from_the_home_side(matches, columns, table, priced=bool(markets.bets))
    prices, quotes = no_prices(), no_quotes()
    if markets.bets and options.prices:
        prices, quotes = as_books(
            Quotes(columns, markets, table, matches, options).frame(), columns
        )
    matches = matches.hstack(read_context(columns, table))
    if table.rows.n_unique() < matches.height:  # a JSON match has a row for each item of a list
        matches = matches.filter(table.rows.is_first_distinct())
    readings = columns.all_readings()
    for header in headers:
        paired = f"home {header}" in readings
        readings.setdefault(header, "each side's" if paired else "not used: it is empty")
    readings = {header: readings[header] for header in (*headers, *readings)}
    return Batch(table.name, OWN_TABLE, matches, prices, headers, +set_aside, quotes, readings)
