"""Samples that cost only their size."""

__all__: list[str] = []
