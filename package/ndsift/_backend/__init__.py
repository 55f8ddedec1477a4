"""What runs a function once it is checked: the engine protocol, and the kernels of each device."""
