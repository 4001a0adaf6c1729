"""The HDF5 library that h5py has loaded, for the calls that h5py does not offer."""

import ctypes

import h5py

_library = ctypes.CDLL(h5py.defs.__file__)


def call(name, *args):
    """Calls a function. h5py's objects become their identifiers."""
    plain = [ctypes.c_int64(a.id) if hasattr(a, "id") else a for a in args]
    if getattr(_library, name)(*plain) < 0:
        raise RuntimeError(f"{name} failed")


DEFAULT = ctypes.c_int64(0)
