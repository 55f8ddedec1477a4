"""The CUDA build beside torch and CuPy, on arrays that are already on the GPU."""
