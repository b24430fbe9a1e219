"""Loads the compiled kernels in the background, before a job needs them.

Compiling holds the GIL for seconds, which would stall the window, so a child process fills the cache.
"""

import subprocess
import sys
import threading
from contextlib import suppress

from assoclab.core.errors import AssocLabError, Cancelled
from assoclab.core.jit import cache
from assoclab.core.jit.kernel import ForceCompileProgress, child_compiler_idle, find_import_error
lazy from assoclab.core import warm_up_jobs

_running_threads: list[tuple[threading.Thread, ForceCompileProgress]] = []


def start_warm_up() -> None:
    """Start loading the kernels on a thread, and return at once. A second call does nothing."""
    if not _running_threads:
        progress = ForceCompileProgress()
        thread = threading.Thread(
            target=_load_kernels, args=(progress,), name="assoclab-warm-up", daemon=True
        )
        _running_threads.append((thread, progress))
        thread.start()


def stop_warm_up() -> None:
    """Cancel the warm-up, end its child process, and join its thread."""
    while _running_threads:
        thread, progress = _running_threads.pop()
        progress.cancel()
        thread.join()


def compile_all(progress: ForceCompileProgress | None = None) -> None:
    """Load every kernel into this process, and compile those that are not in the cache."""

    if error := find_import_error("llvmlite.binding") or (
        not _are_all_kernels_cached() and find_import_error("numba")
    ):
        raise AssocLabError(f"The engine cannot be compiled, so large jobs will be slow: {error}")
    warm_up_jobs.call_every_kernel(progress or ForceCompileProgress())


def _load_kernels(progress: ForceCompileProgress) -> None:
    with suppress(Cancelled, OSError):
        if find_import_error("llvmlite.binding"):
            return
        if _are_all_kernels_cached():
            compile_all(progress)
            return
        with cache.ensure_writable_cache():
            _compile_in_child_process(progress)
            if _are_all_kernels_cached():
                compile_all(progress)


def _are_all_kernels_cached() -> bool:
    # The lazy import resolves here, on the warm-up thread, and imports every module that has a kernel.
    return all(cache.is_cached(kernel.name) for kernel in warm_up_jobs.get_kernels())


def _compile_in_child_process(progress: ForceCompileProgress) -> None:
    module_arguments = [] if getattr(sys, "frozen", False) else ["-P", "-m", "assoclab.core.cli"]
    devnull = subprocess.DEVNULL
    child = subprocess.Popen(
        [sys.executable, *module_arguments, "prepare"], stdin=devnull, stdout=devnull, stderr=devnull
    )
    child_compiler_idle.clear()
    try:
        while child.poll() is None:
            progress.raise_if_cancelled()
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.05)
    finally:
        child.kill()
        child.wait()
        child_compiler_idle.set()
