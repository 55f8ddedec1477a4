"""Masks at one bit per item."""

__all__: list[str] = []
