"""Engines: one per kind of array, each with the public functions' names."""
