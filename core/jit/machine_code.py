"""Loads and calls compiled kernels. This needs only llvmlite, which imports ten times faster than numba.

A compiled kernel is an object file with one function, whose argument is the address of an array of 64-bit
words. The words hold the flattened arguments on entry, and the flattened return value on exit.
"""

import ctypes
import functools
import os
import struct
from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
lazy from llvmlite import binding as llvm

ENTRY_SYMBOL = "assoclab_kernel"

type Signature = tuple[Any, ...]
"""For each argument: `bool`, `int`, `float`, an array's (dtype, ndim, is C-contiguous), or a tuple's
(class, Signature)."""


class MachineCode(NamedTuple):
    return_format: str
    """The return value's `struct` format: empty for None, and several fields for a tuple."""
    object_file: bytes


class LoadedKernel:
    """A callable for `code`. The call releases the GIL."""

    def __init__(self, code: MachineCode) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), create_target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
        self._engine.finalize_object()
        # numba's calling convention: status = function(&return value, &exception, arguments...).
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
        self._function = prototype(self._engine.get_function_address(ENTRY_SYMBOL))
        self._return_struct = struct.Struct(code.return_format)

    def __call__(self, words: list[int]) -> Any:
        """Run the kernel on the `words` of `flatten_arguments`, and return its value."""
        # The padding has space for the return value, and ends with the two output slots of the convention.
        buffer = array("q", words + [0] * (self._return_struct.size // 8 + 2))
        address, length = buffer.buffer_info()
        if self._function(address + 8 * (length - 2), address + 8 * (length - 1), address):
            raise RuntimeError("A compiled kernel raised an exception.")
        values = self._return_struct.unpack_from(buffer)
        return values if len(values) > 1 else values[0] if values else None


def flatten_arguments(arguments: Iterable[Any], words: list[int]) -> Signature:
    """Append `arguments` to `words`, and return their types.

    A scalar is one word, and a tuple is its members. An array is the address of its Python object, from which
    the kernel reads NumPy's C structure: asking for the data's address here would cost ten times as much.
    """
    signature: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words.append(id(argument))
            signature.append((argument.dtype, argument.ndim, argument.flags.c_contiguous))
        elif type(argument) is int:
            words.append(argument)
            signature.append(int)
        elif isinstance(argument, tuple):
            signature.append((type(argument), flatten_arguments(argument, words)))
        elif isinstance(argument, float | np.floating):
            words += struct.unpack("q", struct.pack("d", argument))
            signature.append(float)
        elif isinstance(argument, int | np.integer | np.bool):
            words.append(int(argument))
            signature.append(bool if isinstance(argument, bool | np.bool) else int)
        else:
            raise TypeError(f"A kernel argument must be a number, an array or a tuple, got {type(argument)}.")
    return tuple(signature)


@functools.cache
def get_target_cpu() -> tuple[str, str]:
    """Return the name and the features of the CPU to compile for: the host, unless numba's variables say."""
    return (
        os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name()),
        os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten()),
    )


def create_target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = get_target_cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, jit=True)
