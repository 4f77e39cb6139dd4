"""The loops of `ranking`, compiled."""

from scoreline.compiled import kernel
from scoreline.rules import ranking

add_up, add_opponents = kernel(ranking.add_up), kernel(ranking.add_opponents)
rank_by_key, break_ties = kernel(ranking.rank_by_key), kernel(ranking.break_ties)
