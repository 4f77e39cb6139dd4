"""Batches joined into one history: clubs and matches are identified, and each fact is dated."""
