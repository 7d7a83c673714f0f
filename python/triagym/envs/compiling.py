"""How the rules of a simulation are compiled."""

from numba import njit

compiled = njit(cache=True, _nrt=False, forceinline=True)
"""For functions that allocate nothing. Without reference counting, passing tuples of arrays between them is free."""
