"""Putting values back along axes."""

__all__: list[str] = []
