"""Small invented seasons, as frames and as batches."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from scoreline.sources import Batch, link

HEAD = "date,home,away,home_goals,away_goals\n"
NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel"]


def season(seed, names=NAMES, start=date(2023, 8, 5), cycles=2):
    """A round robin with random scores, a round a week."""
    rng, order, rows = np.random.default_rng(seed), list(names), []
    for week in range(cycles * (len(names) - 1)):
        for n in range(len(names) // 2):
            pair = (order[n], order[-1 - n])[:: -1 if week // (len(names) - 1) % 2 else 1]
            rows.append((start + timedelta(weeks=week), *pair, *rng.poisson(1.4, 2).tolist()))
        order.insert(1, order.pop())
    return pl.DataFrame(rows, HEAD.strip().split(","), orient="row")


def batch(name, frame, source="table", **columns):
    frame = frame.with_columns(**{key: pl.lit(value) for key, value in columns.items()})
    return Batch(name, source, frame.with_row_index("row", 2))


def assemble(batches, **options):
    return link(batches, **options).history
