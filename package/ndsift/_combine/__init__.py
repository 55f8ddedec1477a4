"""Combining by key: the groups themselves, and their counts, sums and extremes."""
