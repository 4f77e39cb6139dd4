"""Bets as people write them down: read from a sheet or a line of text, and written out."""
