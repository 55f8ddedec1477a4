"""Whole jobs, each written as a user would: with ndsift, and with the peers that suit it best.

A module lists in ``JOBS`` those that ndsift was designed around, and in ``OTHER_JOBS`` those from
other fields, which are also written as a numba loop. Libraries draw different random numbers, so
where a job draws any, each result is checked against what the job promises.
"""
