"""Positions grouped by key."""

__all__: list[str] = []
