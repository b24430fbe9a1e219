"""Kernels: Python functions over arrays, which numba compiles when a job is large enough to repay it.

Loading cached machine code takes longer than a whole lab run, and compiling takes seconds. So a kernel is
interpreted on small inputs, and numba is imported only when a large input finds no cached code.
"""

import functools
import importlib
import sys
import threading
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from assoclab.core.cancellation import run_cancellable
from assoclab.core.jit import cache
from assoclab.core.jit.machine_code import LoadedKernel, Signature, flatten_arguments
from assoclab.core.progress import Progress
lazy from assoclab.core.jit.compiler import compile_kernel


class CompilationThresholds(NamedTuple):
    """The minimum cost of a job, in microseconds of interpreted Python, for which compiled code is used.

    Each field is the threshold for one state of the kernel: in memory, in the disk cache, or in neither.
    """

    when_loaded: float = 0
    when_cached: float = 25_000
    when_uncompiled: float = 1_500_000


thresholds = CompilationThresholds()
HELPERS: list[Callable[..., Any]] = []
KERNELS: list[Kernel[Any, Any]] = []
child_compiler_idle = threading.Event()
"""Cleared while a child process fills the cache, so that this process waits instead of compiling too."""
child_compiler_idle.set()
_warned_jobs = weakref.WeakSet[Progress]()


class ForceCompileProgress(Progress):
    """A Progress that makes its job use compiled kernels, however small the job is."""


def helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Register `function` as callable from kernels, into which it is inlined. Return it unchanged."""
    HELPERS.append(function)
    return function


class Kernel[**P, R]:
    """An entry point that can run interpreted, or compiled and without the GIL.

    Its arguments are positional: numbers, arrays, and tuples or NamedTuples of those. It returns None, a
    number or a tuple of numbers. It cannot allocate, so the caller passes every array, contiguous and always
    with the same dtype, because each combination of types is compiled separately. It cannot be interrupted
    either, so one call should do a few milliseconds of work.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self._loaded: dict[Signature, LoadedKernel] = {}
        self._interpreted_microseconds = 0.0
        self._lock = threading.Lock()
        KERNELS.append(self)

    @property
    def is_loaded(self) -> bool:
        return bool(self._loaded)

    def select_implementation(self, cost: float, progress: Progress) -> Callable[P, R]:
        """Return the interpreted or the compiled function, whichever finishes the job sooner.

        `cost` is the job's estimated time when interpreted, in microseconds. `progress` can cancel the wait
        for the compiler.
        """
        if self._loaded:
            use_compiled = cost >= thresholds.when_loaded
        elif isinstance(progress, ForceCompileProgress):
            progress.raise_if_cancelled()
            use_compiled = True
        else:
            use_compiled = self._prepare_if_worthwhile(cost, progress)
        return partial(self._run_compiled, progress) if use_compiled else self.run_interpreted

    def run_interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call the function without compiling it. Integers wrap on overflow, as in compiled code."""
        start_time = time.perf_counter()
        with np.errstate(over="ignore"):
            value = self.function(*args, **kwargs)
        self._interpreted_microseconds += 1e6 * (time.perf_counter() - start_time)
        return value

    def _prepare_if_worthwhile(self, cost: float, progress: Progress) -> bool:
        """Return whether a job of `cost` should load or compile this kernel. Wait for any child compiler."""
        # Nearly all the time of the first load goes into importing llvmlite. Earlier calls count too, so
        # that a loop of small jobs loads cached code, although it never waits for the compiler.
        load_cost = thresholds.when_cached / (25 if "llvmlite.binding" in sys.modules else 1)
        if cost + self._interpreted_microseconds < load_cost:
            return False
        if not find_import_error("llvmlite.binding") and cache.is_cached(self.name):
            return True
        if cost < thresholds.when_uncompiled:
            return False
        if error := run_cancellable(partial(find_import_error, "numba"), progress):
            if progress not in _warned_jobs:
                _warned_jobs.add(progress)
                progress.log_message(
                    f"This job runs about 100 times slower than usual, because numba cannot be used: {error}"
                )
            return False
        progress.report_status("Preparing the engine (first use only)")
        while not (child_compiler_idle.wait(0.05) or cache.is_cached(self.name)):
            progress.raise_if_cancelled()
        return True

    def _run_compiled(self, progress: Progress, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if kwargs:
            raise TypeError(f"The arguments of {self.name} must be positional, got {', '.join(kwargs)}.")
        words: list[int] = []
        signature = flatten_arguments(args, words)
        if signature not in self._loaded:
            load = partial(self._load_machine_code, signature)
            # The warm-up thread is joined at exit, so it must not leave a background call running.
            load() if isinstance(progress, ForceCompileProgress) else run_cancellable(load, progress)
        return self._loaded[signature](words)

    def _load_machine_code(self, signature: Signature) -> None:
        with self._lock:
            if signature not in self._loaded:
                if not (code := cache.read_entry(self.name, signature)):
                    code = compile_kernel(self.function, signature, HELPERS)
                    cache.write_entry(self.name, signature, code)
                self._loaded[signature] = LoadedKernel(code)


@functools.cache
def find_import_error(module_name: str) -> str:
    """Return why `module_name` cannot be imported, or "" after importing it."""
    try:
        importlib.import_module(module_name)
    except (ImportError, OSError) as error:
        return str(error)
    return ""


def kernel[**P, R](function: Callable[P, R]) -> Kernel[P, R]:
    """Return `function` as a Kernel. Use it as a decorator."""
    return Kernel(function)
