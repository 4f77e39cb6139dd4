"""How numbers and columns are shown, in the terminal, in notebooks and on pages alike."""
