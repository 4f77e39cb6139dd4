"""How numbers and columns are shown, in the terminal, in notebooks and on pages alike."""

from scoreline.display.columns import Cells, cells
from scoreline.display.figures import (
    CONTROL,
    Format,
    chance_columns,
    chance_texts,
    formatted,
    handicap,
    heading,
    odds,
    one_line,
    ordinal,
    percent,
    printable,
    signed,
    signed_points,
    whole_percent,
    worded,
)
from scoreline.display.notebook import MOST_ROWS, notebook_table

__all__ = [
    "CONTROL", "MOST_ROWS", "Cells", "Format", "cells", "chance_columns", "chance_texts",
    "formatted", "handicap", "heading", "notebook_table", "odds", "one_line", "ordinal", "percent",
    "printable", "signed", "signed_points", "whole_percent", "worded",
]  # fmt: skip
