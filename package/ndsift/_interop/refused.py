"""Arrays that offer NumPy a conversion, but would lose their meaning in it."""

import functools
from typing import Any

import numpy as np

from .libraries import is_instance, is_subclass

TRACED = "being traced, so it has no values yet; call ndsift inside %s"
TABLE = "a table; pass its columns one by one"
_DATA_FRAME = "a data frame, whose labels would be lost; pass its columns, or {0}.to_numpy()"
_UNITS = "an array with units, which would be lost; pass {0}.%s and put the unit back"
_SPARSE = "a sparse matrix; use its own indexing, such as {0}[rows], or pass {0}.%s()"
_SCIPY = _SPARSE % "toarray" + ". Of a CSR matrix m, Ragged(m.data, m.indptr) has the stored rows"
# Subclasses from these modules change how items are shown or shaped, but not what they are.
_PLAIN_SUBCLASSES = ("numpy", "astropy.table")

# The module, the class, and what it is and what to pass instead.
_REFUSED = [
    ("numpy.ma", "MaskedArray", "a masked array, whose mask would be lost; pass {0}.filled(value)"),
    ("astropy.utils.masked", "Masked", "a masked array; pass {0}.filled(value)"),
    ("astropy.units", "Quantity", _UNITS % "value"),
    ("astropy.nddata", "NDData", "an NDData, whose mask and unit would be lost; pass {0}.data"),
    ("astropy.table", "Table", TABLE),
    ("pint.facets.plain", "PlainQuantity", _UNITS % "magnitude"),
    ("unyt", "unyt_array", _UNITS % "value"),
    ("quantities", "Quantity", _UNITS % "magnitude"),
    ("scipy.sparse", "sparray", _SCIPY),
    ("scipy.sparse", "spmatrix", _SCIPY),
    ("sparse", "SparseArray", _SPARSE % "todense"),
    ("pandas", "DataFrame", _DATA_FRAME),
    ("polars", "DataFrame", _DATA_FRAME),
    ("polars", "LazyFrame", "a lazy data frame; pass {0}.collect().to_numpy()"),
    ("pyarrow", "Table", TABLE),
    ("pyarrow", "RecordBatch", TABLE),
    ("pyarrow", "RecordBatchReader", TABLE),
    ("xarray", "Dataset", "a Dataset; pass its variables one by one"),
    ("tensorflow", "SparseTensor", "a sparse tensor; pass tf.sparse.to_dense({0})"),
    ("jax.experimental.sparse", "JAXSparse", _SPARSE % "todense"),
    ("jax.core", "Tracer", TRACED % "jax.pure_callback"),
    ("cupy", "ndarray", "a CuPy array, where a host array is needed; pass {0}.get()"),
    ("dask.array", "Array", "a Dask array, where one in memory is needed; pass {0}.compute()"),
    ("dask.dataframe", "Series", "a Dask series; pass {0}.to_dask_array() or {0}.compute()"),
    ("dask.dataframe", "DataFrame", TABLE),
]


@functools.lru_cache(256)
def _advice(cls: type) -> str | None:
    return next(
        (advice for module, name, advice in _REFUSED if is_subclass(cls, module, name)), None
    )


def refuse_lossy(value: Any, name: str) -> None:
    if advice := _advice(value.__class__):
        raise TypeError(f"{name} is {advice.format(name)}")
    if isinstance(value, np.ndarray):
        reader = next(cls for cls in type(value).__mro__ if "__getitem__" in vars(cls))
        if not reader.__module__.startswith(_PLAIN_SUBCLASSES):
            raise TypeError(
                f"{name} is a {type(value).__name__}, whose items may differ from what it stores; "
                f"use its own indexing, pass its fields one by one, or pass np.asarray({name}) "
                "for the stored values"
            )
    if is_instance(value, "torch", "Tensor"):
        from .torch_private import is_observed

        if is_observed([value]) or not value.is_cpu:
            raise TypeError(
                f"{name} is a tensor that has a gradient, is being traced or is on a device, where "
                f"plain values are needed; pass {name}.detach().cpu()"
            )
