"""Compiles kernels to object files with numba, and gives the intrinsics their machine instructions.

Only this module imports numba.
"""

import itertools
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from assoclab.core.jit import intrinsics
from assoclab.core.jit.machine_code import ENTRY_SYMBOL, MachineCode, Signature, create_target_machine

# Without numba's runtime there is no reference counting on each array that is passed or sliced.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_INT64 = ir.IntType(64)
_SCALAR_TYPES = {bool: types.boolean, int: types.int64, float: types.float64}
_RUNTIME_SYMBOL_PREFIXES = ("numba_", "NRT_", "Py", "_Py")
_registered: set[Callable[..., Any]] = set()
_lock = threading.Lock()


def compile_kernel(
    function: Callable[..., Any], signature: Signature, helpers: Sequence[Callable[..., Any]]
) -> MachineCode:
    """Return `function` compiled for the argument types in `signature`. It may call any of `helpers`."""
    with _lock:
        for helper_function in {*helpers, function} - _registered:
            register_jitable(forceinline=True, **_OPTIONS)(helper_function)
            _registered.add(helper_function)
        return_formats: list[str] = []
        read_arguments = _make_argument_reader(_convert_type((tuple, signature)))
        write_result = _make_result_writer(return_formats)

        def run_kernel(words: Any) -> int:
            write_result(words, function(*read_arguments(words)))
            return 0

        entry = numba.njit(types.int64(types.CPointer(types.int64)), **_OPTIONS)(run_kernel)
        (compilation,) = entry.overloads.values()
        module = llvm.parse_assembly(compilation.library.get_llvm_str())
        if compilation.library.has_dynamic_globals or any(
            symbol.is_declaration and symbol.name.startswith(_RUNTIME_SYMBOL_PREFIXES)
            for symbol in module.functions
        ):
            raise TypeError(f"{function.__name__} needs numba's runtime library or a large global array.")
        module.get_function(compilation.fndesc.mangled_name).name = ENTRY_SYMBOL
        return MachineCode("".join(return_formats), create_target_machine().emit_object(module))


def _convert_type(argument_type: Any) -> Any:
    """Return the numba type for one member of a Signature."""
    match argument_type:
        case (dtype, ndim, is_contiguous):
            return types.Array(numba.from_dtype(dtype), ndim, "C" if is_contiguous else "A")
        case (tuple_class, members):
            return types.BaseTuple.from_types([_convert_type(member) for member in members], tuple_class)
    return _SCALAR_TYPES[argument_type]


def _make_argument_reader(arguments_type: Any) -> Any:
    """Return an intrinsic that rebuilds a tuple of `arguments_type` from the words of `flatten_arguments`."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word_indices = itertools.count()

        def load_word(address: Any, index: int) -> Any:
            return builder.load(builder.gep(builder.inttoptr(address, _INT64.as_pointer()), [_INT64(index)]))

        def read_word() -> Any:
            return load_word(builder.ptrtoint(args[0], _INT64), next(word_indices))

        def read_value(value_type: Any) -> Any:
            if isinstance(value_type, types.BaseTuple):
                return context.make_tuple(builder, value_type, [read_value(member) for member in value_type])
            if isinstance(value_type, types.Array):
                array = context.make_array(value_type)(context, builder)
                # After the object's header, PyArrayObject has the fields data, nd, dimensions and strides.
                fields = builder.add(read_word(), _INT64(object.__basicsize__))
                data = builder.inttoptr(load_word(fields, 0), array.data.type)
                shape, strides = (
                    [load_word(load_word(fields, field), axis) for axis in range(value_type.ndim)]
                    for field in (2, 3)
                )
                item_size = context.get_abi_sizeof(context.get_data_type(value_type.dtype))
                context.populate_array(
                    array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None
                )
                return array._getvalue()
            if value_type == types.float64:
                return builder.bitcast(read_word(), ir.DoubleType())
            return context.cast(builder, read_word(), types.int64, value_type)

        return read_value(arguments_type)

    return intrinsic(lambda _, words: (arguments_type(words), generate_code))


def _make_result_writer(return_formats: list[str]) -> Any:
    """Return an intrinsic that stores a kernel's value in words, and their formats in `return_formats`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (words, result), result_type = args, signature.args[1]
        if isinstance(result_type, types.BaseTuple):
            fields = [
                (builder.extract_value(result, index), type_) for index, type_ in enumerate(result_type)
            ]
        else:
            fields = [] if result_type == types.none else [(result, result_type)]
        for index, (value, value_type) in enumerate(fields):
            if isinstance(value_type, types.Float):
                word = builder.bitcast(context.cast(builder, value, value_type, types.float64), _INT64)
                return_formats.append("d")
            else:
                word = context.cast(builder, value, value_type, types.int64)
                return_formats.append("?7x" if isinstance(value_type, types.Boolean) else "q")
            builder.store(word, builder.gep(words, [_INT64(index)]))
        return context.get_dummy_value()

    return intrinsic(lambda _, words, result: (types.void(words, result), generate_code))


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def _shift_right(_: Any, word: Any, shift: Any) -> Any:
    signature = types.int64(types.int64, types.int64)
    return signature, lambda _context, builder, _signature, args: builder.lshr(*args)


@intrinsic
def _atomic_increment(_: Any, counter: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data_pointer = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.atomic_rmw("add", data_pointer, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate_code


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data_pointer = context.make_array(signature.args[0])(context, builder, args[0]).data
        address, int32 = (
            builder.bitcast(builder.gep(data_pointer, [args[1]]), ir.IntType(8).as_pointer()),
            ir.IntType(32),
        )
        function_type = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        # The flags mean: for reading, highest locality, data cache.
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type),
            [address, *map(int32, (0, 3, 1))],
        )

    return types.void(array, types.int64), generate_code


overload(intrinsics.prefetch, strict=False)(lambda array, index: lambda array, index: _prefetch(array, index))
overload(intrinsics.popcount, strict=False)(lambda word: lambda word: _popcount(word))
overload(intrinsics.shift_right, strict=False)(
    lambda word, shift: lambda word, shift: _shift_right(word, shift)
)
overload(intrinsics.atomic_increment, strict=False)(
    lambda counter: lambda counter: _atomic_increment(counter)
)
