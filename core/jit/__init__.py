"""Just-in-time compilation of kernels with numba, and its disk cache."""
