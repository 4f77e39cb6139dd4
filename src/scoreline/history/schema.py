"""The columns of a history. Every moment is UTC."""

import polars as pl

MOMENT = pl.Datetime("us", "UTC")
STATUS = pl.Enum(["played", "scheduled", "missing", "awarded", "cancelled", "drawn"])
STAGE = pl.Enum(["league", "playoff", "group", "knockout", "cup", "friendly"])
MARKET = pl.Enum(["1x2", "total", "handicap"])
COUNT = pl.Enum(["goals", "corners", "yellow_cards"])
PERIOD = pl.Enum(["full-time", "first-half", "second-half"])
KIND = pl.Enum(["men", "women", "youth", "reserve"])

# What is known about a match before it is played.
FIXTURE = pl.Schema(
    {
        "match_id": pl.UInt32(),
        "date": pl.Date(),
        "kickoff": MOMENT,  # null where no source gives a time
        "country": pl.String(),  # null where unknown
        "competition": pl.String(),  # unique across countries
        "tier": pl.Int8(),  # 1 is a country's top division; null where unknown
        "season": pl.String(),  # "2023/24" or "2023"
        "stage": STAGE,
        "round": pl.String(),
        "home": pl.String(),  # one name per club, and one club per name
        "away": pl.String(),
        "neutral": pl.Boolean(),
        "listed_at": MOMENT,  # when the pairing was decided; null if it always was
        "home_country": pl.String(),  # where the club comes from; null where unknown
        "away_country": pl.String(),
        "referee": pl.String(),  # hidden until the match day starts
        "first_date": pl.Date(),  # the date that a postponed match was first listed for
    }
)

# What becomes known at `known_at`, and is hidden before it.
OUTCOME = pl.Schema(
    {
        "status": STATUS,
        "home_goals": pl.Int16(),  # as played, after 90 minutes; what fits and bets use
        "away_goals": pl.Int16(),
        "home_awarded": pl.Int16(),  # where set, what tables use
        "away_awarded": pl.Int16(),
        "winner": pl.String(),  # "home" or "away", where extra time or penalties decided
        "home_xg": pl.Float64(),
        "away_xg": pl.Float64(),
        "xg_source": pl.String(),
        "home_shots": pl.Int16(),
        "away_shots": pl.Int16(),
        "home_on_target": pl.Int16(),
        "away_on_target": pl.Int16(),
        "home_half_time": pl.Int16(),
        "away_half_time": pl.Int16(),
        "home_corners": pl.Int16(),
        "away_corners": pl.Int16(),
        "home_yellow_cards": pl.Int16(),
        "away_yellow_cards": pl.Int16(),
        "home_red_cards": pl.Int16(),
        "away_red_cards": pl.Int16(),
        "known_at": MOMENT,  # null while the match is scheduled
    }
)

# Any further column of a history's matches is the user's match context.
MATCHES = pl.Schema({**FIXTURE, **OUTCOME})

# One row is one bookmaker's book on one market at one moment, in decimal odds.
PRICES = pl.Schema(
    {
        "match_id": pl.UInt32(),
        "bookmaker": pl.String(),
        "market": MARKET,
        "line": pl.Float64(),  # the goal line, or the home side's handicap; null for 1X2
        "odds_1": pl.Float64(),  # home, or over
        "odds_x": pl.Float64(),  # draw; null outside 1X2
        "odds_2": pl.Float64(),  # away, or under
        "closing": pl.Boolean(),
        "known_at": MOMENT,
    }
)

# What a bet is on. The names of markets and selections are open-ended.
SELECTION = pl.Schema(
    {
        "of": COUNT,
        "period": PERIOD,
        "market": pl.String(),  # "1x2", "total", "handicap", "correct-score", ...
        "line": pl.Float64(),  # a handicap's is the home side's; null in a market with none
        "selection": pl.String(),  # "home", "over", "yes", "2-1", "home-draw", ...
    }
)

# One row is one bookmaker's price for one selection at one moment, in decimal odds.
QUOTES = pl.Schema(
    {
        "match_id": pl.UInt32(),
        "bookmaker": pl.String(),
        **SELECTION,
        "lay": pl.Boolean(),
        "odds": pl.Float64(),
        "closing": pl.Boolean(),
        "known_at": MOMENT,
    }
)
SIDES = ("home", "away")
LISTING = ("date", *SIDES)  # tells the matches of one file apart
PAIRING = pl.Schema({name: MATCHES[name] for name in ("date", "competition", "home", "away")})

BOOK = ("match_id", "bookmaker", "market", "line", "closing", "known_at")  # tells books apart
QUOTE = ("match_id", "bookmaker", *SELECTION, "lay", "closing", "known_at")  # and quotes
ODDS = ("odds_1", "odds_x", "odds_2")

# What a correction replaced: a quote, where a row has a selection, or else a book, where it has a
# bookmaker, or else a match's outcome.
SUPERSEDED = pl.Schema(
    {"match_id": pl.UInt32(), "replaced_at": MOMENT, **OUTCOME, **PRICES, **QUOTES}
)

# Bookmaker names with a meaning. The last two summarise a market: nobody can bet there.
PINNACLE = "pinnacle"
EXCHANGE = "betfair-exchange"
AVERAGE = "average"
BEST = "best"


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Give a frame the schema's columns, types and order. Further columns follow them."""
    have = frame.schema
    if list(have.items())[: len(schema)] == list(schema.items()):
        return frame
    columns = [
        (pl.col(name).cast(dtype) if name in have else pl.lit(None, dtype)).alias(name)
        for name, dtype in schema.items()
    ]
    return frame.select(*columns, *(frame[name] for name in have if name not in schema))
