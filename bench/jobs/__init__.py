"""Whole jobs, each written as a user would: with ndsift, and with the peers that suit it best.

A module lists its jobs in ``JOBS``. Libraries draw different random numbers, so where a job draws
any, each result is checked against what the job promises.
"""
