"""The cases, by family. N is 2**24, and data is float32 unless a case says otherwise.

A module lists its cases in ``CASES``. Those in ``HEADLINE`` are a fixed set with a mean of its
own, so that releases can be compared.
"""
