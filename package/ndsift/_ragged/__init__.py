"""The `Ragged` type: its storage, its broadcasting, and its conversions."""
