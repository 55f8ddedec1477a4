"""The engine for Dask arrays. It builds graphs whose tasks call the public functions on chunks."""
