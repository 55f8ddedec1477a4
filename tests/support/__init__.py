"""What the tests share: sample arrays, and plain reference code."""
