"""Odds, and the probabilities and goal rates that they imply."""

from scoreline.odds.books import book_rates, books_at, sharp_books, with_fair
from scoreline.odds.formats import from_decimal, to_decimal
from scoreline.odds.margin import add_margin, book_margin, remove_margin
from scoreline.odds.market import market_forecast
from scoreline.odds.methods import METHODS
from scoreline.odds.rates import GoalRates, goal_rates

__all__ = [
    "METHODS",
    "GoalRates",
    "add_margin",
    "book_margin",
    "book_rates",
    "books_at",
    "from_decimal",
    "goal_rates",
    "market_forecast",
    "remove_margin",
    "sharp_books",
    "to_decimal",
    "with_fair",
]
