"""The cases, by family. N is 2**24, and data is float32 unless a case says otherwise."""

from . import coords, find, ragged, select, shuffle

CASES = [*coords.CASES, *select.CASES, *find.CASES, *shuffle.CASES, *ragged.CASES]
