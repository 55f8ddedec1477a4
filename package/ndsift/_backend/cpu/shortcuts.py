"""The whole of the commonest calls on NumPy arrays, each in one step of the binding.

Picking, reading and checking would take longer than their small kernels. A shortcut words no error:
it declines any call but the plainest, which the definition then makes in full.
"""

from ... import _core

arg_extremum = _core.arg_extremum_shortcut
bincount = _core.bincount_shortcut
boolean_mask = _core.boolean_mask_shortcut
compare = _core.compare_shortcut
count_nonzero = _core.count_nonzero_shortcut
extremum_coords = _core.extremum_coords_shortcut
put_masked = _core.put_masked_shortcut
repeat = _core.repeat_shortcut
