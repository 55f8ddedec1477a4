"""The whole of five common calls on NumPy arrays, each in one step of the binding.

Picking, reading and checking would take longer than their small kernels. A shortcut words no error:
it declines any call but the plainest, which the definition then makes in full.
"""

from ... import _core

bincount = _core.bincount_shortcut
boolean_mask = _core.boolean_mask_shortcut
compare = _core.compare_shortcut
count_nonzero = _core.count_nonzero_shortcut
put_masked = _core.put_masked_shortcut
