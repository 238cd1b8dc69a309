"""Enough of Kiln, through ctypes, to run a kernel given as LLVM IR on NumPy arrays."""

from __future__ import annotations

import ctypes
import functools
import math
import shutil
import sys
import weakref
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, sizeof
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Error(Exception):
    """A call failed, and this is Kiln's account of why."""


class _Range(ctypes.Structure):
    _fields_ = [("dims", c_uint), ("size", c_size_t * 3)]


class _LaunchDesc(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("global_range", _Range),
        ("local_range", _Range),
        ("after", c_void_p),
        ("after_count", c_size_t),
        ("event", c_void_p),
    ]


class _Arg(ctypes.Structure):
    _fields_ = [("value", c_void_p), ("bytes", c_size_t), ("flags", c_size_t)]


def _check(status: Any, *_: Any) -> Any:
    if status:
        raise Error(_library().kiln_error_message().decode(errors="replace"))


# The result and the parameters of each function. Every int here is a kiln_status.
_OUT = POINTER(c_void_p)
_PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "kiln_error_message": (c_char_p, []),
    "kiln_module_register": (c_int, [c_void_p, c_char_p, c_size_t, c_void_p, _OUT]),
    "kiln_module_kernel": (c_int, [c_void_p, c_char_p, _OUT]),
    "kiln_module_release": (None, [c_void_p]),
    "kiln_kernel_release": (None, [c_void_p]),
    "kiln_queue_create": (c_int, [c_void_p, c_void_p, _OUT]),
    "kiln_queue_wait": (c_int, [c_void_p]),
    "kiln_queue_release": (None, [c_void_p]),
    "kiln_malloc_device": (c_void_p, [c_void_p, c_size_t]),
    "kiln_free": (c_int, [c_void_p, c_void_p]),
    "kiln_copy": (c_int, [c_void_p, c_void_p, c_void_p, c_size_t, c_void_p]),
    "kiln_launch": (c_int, [c_void_p, c_void_p, POINTER(_Arg), c_size_t, c_void_p]),
}


@functools.cache
def _library() -> ctypes.CDLL:
    """The libkiln of the install that is on PATH, or else the system's."""
    found: list[Path] = []
    if tool := shutil.which("kiln-info"):
        prefix = Path(tool).resolve().parent.parent
        found = [*prefix.glob("lib*/libkiln.so.0"), *prefix.glob("lib/*-linux-*/libkiln.so.0")]
    try:
        library = ctypes.CDLL(str(found[0]) if found else "libkiln.so.0")
    except OSError as error:
        raise Error(f"{error}: put Kiln's bin folder on PATH") from None
    for name, (result, parameters) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
        if result is c_int:
            function.errcheck = _check
    return library


class Kernel:
    """One kernel of a module of LLVM IR, which may be text or bitcode."""

    def __init__(self, code: str | bytes, name: str) -> None:
        lib, module, self.handle = _library(), c_void_p(), c_void_p()
        data = code.encode() if isinstance(code, str) else code
        lib.kiln_module_register(None, data, len(data), None, byref(module))
        try:
            lib.kiln_module_kernel(module, name.encode(), byref(self.handle))
        finally:
            lib.kiln_module_release(module)
        weakref.finalize(self, lib.kiln_kernel_release, self.handle)


class Queue:
    """An in-order queue on the default device."""

    def __init__(self) -> None:
        self.handle = c_void_p()
        _library().kiln_queue_create(None, None, byref(self.handle))
        weakref.finalize(self, _library().kiln_queue_release, self.handle)

    def upload(self, array: NDArray[Any]) -> Array:
        """A copy of the array on the device, in C's order."""
        source = np.ascontiguousarray(array)
        copy = Array(self, source.shape, source.dtype)
        self.copy(copy.address, source.ctypes.data, source.nbytes)
        return copy

    def copy(self, to: int, source: int, size: int) -> None:
        """Waits for the copy, as Python may free the host's side once this returns."""
        _library().kiln_copy(self.handle, to, source, size, None)
        _library().kiln_queue_wait(self.handle)

    def launch(self, kernel: Kernel, shape: tuple[int, ...], *arguments: Array | np.generic) -> None:
        """Runs a work-item for each element of shape, whose last axis is Kiln's dimension 0."""
        if not 1 <= len(shape) <= 3 or min(shape) < 0:
            raise ValueError(f"a launch needs one to three sizes, none negative, but got {shape}")
        values = [_bytes_of(argument) for argument in arguments]
        args = (_Arg * len(values))(*(_Arg(value.ctypes.data, value.nbytes) for value in values))
        desc = _LaunchDesc(sizeof(_LaunchDesc), _Range(len(shape), shape[::-1]))
        _library().kiln_launch(self.handle, kernel.handle, args, len(args), byref(desc))


class Array:
    """Device memory with a NumPy shape and type. It starts uninitialised."""

    def __init__(self, queue: Queue, shape: tuple[int, ...], dtype: Any) -> None:
        self.queue, self.shape, self.dtype = queue, shape, np.dtype(dtype)
        if self.dtype.hasobject or not self.dtype.isnative:
            raise TypeError(f"a kernel cannot use elements of type {self.dtype}")
        size = math.prod(shape) * self.dtype.itemsize
        if not 0 <= size <= sys.maxsize:
            raise ValueError(f"no array can have the shape {shape}")
        self.address: int = _library().kiln_malloc_device(queue.handle, size)
        _check(not self.address)
        # The closure keeps the queue alive, and the free follows the commands that are in it.
        address = self.address
        weakref.finalize(self, lambda: _library().kiln_free(queue.handle, address))

    def download(self) -> NDArray[Any]:
        """The contents, once the queue's earlier commands have run."""
        array = np.empty(self.shape, self.dtype)
        self.queue.copy(array.ctypes.data, self.address, array.nbytes)
        return array


def _bytes_of(argument: object) -> NDArray[Any]:
    if isinstance(argument, Array):
        return np.array(argument.address, np.uintp)
    if isinstance(argument, np.generic):
        return np.array(argument)
    raise TypeError(
        "an argument must be an Array, as from upload, or a NumPy scalar such as np.int32(7), "
        f"but got {type(argument).__name__}"
    )
