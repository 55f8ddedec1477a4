"""The best k."""

__all__: list[str] = []
