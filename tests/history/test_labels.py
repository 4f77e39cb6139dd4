import numpy as np
import polars as pl
import pytest

from scoreline.history.labels import distinct_rows


@pytest.mark.parametrize("count", [0, 1, 300])
def test_distinct_rows_are_those_of_a_dictionary(count):
    rng = np.random.default_rng(count)
    names, lines = ["a", "b", None], [-1.25, -1.0, -0.25, 0.0, 0.25, 2.25, 2.5, None]
    rows = [(names[rng.integers(3)], lines[rng.integers(8)]) for _ in range(count)]
    frame = pl.DataFrame(rows, {"name": pl.String, "line": pl.Float64}, orient="row")
    found, which = distinct_rows(frame)
    assert found.rows() == list(dict.fromkeys(rows))
    assert found[which].rows() == rows


@pytest.mark.parametrize("dtype", [pl.Int32, pl.Date, pl.Datetime("us")])
def test_negative_values_and_dates_before_1970_stay_apart(dtype):
    rng = np.random.default_rng(0)
    values = [-40_000, -3, -2, -1, 0, 1, 40_000, None]
    rows = [tuple(values[at] for at in row) for row in rng.integers(len(values), size=(300, 3))]
    frame = pl.DataFrame(rows, dict.fromkeys("abc", pl.Int64), orient="row").cast(dtype)
    found, which = distinct_rows(frame)
    assert found.rows() == list(dict.fromkeys(frame.rows()))
    assert found[which].equals(frame)
