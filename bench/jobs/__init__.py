"""Whole jobs, each written as a user would: with ndsift, and with the peers that suit it best.

A module lists in ``JOBS`` those that ndsift was designed around, in ``OTHER_JOBS`` those from other
fields, and in ``UNEVEN_JOBS`` those whose data is skewed, clustered or in time order. The last two
kinds are also written as a numba loop. Libraries draw different random numbers, so where a job
draws any, each result is checked against what the job promises.
"""
