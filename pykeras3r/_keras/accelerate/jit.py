"""How the loops on floats are compiled: with fused multiply-add, and without checks that stop vectorizing."""

from numba import njit

kernel = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
inlined = njit(inline="always", fastmath={"contract"}, error_model="numpy")
