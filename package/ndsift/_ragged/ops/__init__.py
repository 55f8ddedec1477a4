"""The engine for calls with a ragged operand."""
