"""The disk cache of compiled kernels: a directory for each kernel, with a file for each signature.

Each file starts with a checksum. It covers the machine code, because running damaged code would crash the
process, and all that the code was built from, because numba freezes helpers and constants into it.
"""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import tempfile
lazy from importlib.util import find_spec

lazy import platformdirs

from assoclab.core.jit.machine_code import MachineCode, Signature, get_target_cpu

BUNDLED_DIRECTORY = Path(__file__).with_name("precompiled")
"""A second, read-only cache, which only a bundle has. Its code is compiled for a baseline CPU."""

_CHECKSUM_SIZE = hashlib.sha256().digest_size
# Lazy imports are not matched: numba cannot compile a name that they bind.
_IMPORT_PATTERN = re.compile(r"\nfrom ([\w.]+) import (\([^)]*\)|.*)|\nimport ([\w.]+)")


def is_cached(kernel_name: str) -> bool:
    """Return True if `kernel_name` ("module.function") has intact, current code for any signature."""
    return _find_entry(kernel_name, "*.code") is not None


def read_entry(kernel_name: str, signature: Signature) -> MachineCode | None:
    """Return the stored code of `kernel_name` for `signature`, or None if it is absent, damaged or stale."""
    return _find_entry(kernel_name, _get_file_name(signature))


def write_entry(kernel_name: str, signature: Signature, code: MachineCode) -> None:
    """Store `code`. A full or read-only disk is ignored, since it costs only a later compilation."""
    path = _get_installation_directory() / kernel_name / _get_file_name(signature)
    payload = code.return_format.encode() + b"\n" + code.object_file
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Not atomic: a reader takes a partly written file for a damaged one.
        path.write_bytes(_compute_checksum(kernel_name, payload) + payload)


@contextmanager
def ensure_writable_cache() -> Iterator[None]:
    """Use a temporary cache, in this process and its children, if the user's cache is not writable."""
    try:
        _get_installation_directory().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_get_installation_directory()).close()
    except OSError:
        with tempfile.TemporaryDirectory(prefix="assoclab-", ignore_cleanup_errors=True) as directory:
            os.environ["ASSOCLAB_CACHE"] = directory
            try:
                yield
            finally:
                del os.environ["ASSOCLAB_CACHE"]
    else:
        yield


def _find_entry(kernel_name: str, pattern: str) -> MachineCode | None:
    """Return the first valid entry of `kernel_name` whose file name matches the glob `pattern`."""
    for directory in (_get_installation_directory(), BUNDLED_DIRECTORY):
        for path in (directory / kernel_name).glob(pattern):
            with suppress(OSError):
                content = path.read_bytes()
                checksum, payload = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
                if checksum == _compute_checksum(kernel_name, payload):
                    return_format, _, object_file = payload.partition(b"\n")
                    return MachineCode(return_format.decode(), object_file)
    return None


def _get_file_name(signature: Signature) -> str:
    return f"{hashlib.sha256(repr(signature).encode()).hexdigest()[:12]}.code"


def _get_installation_directory() -> Path:
    """Return the cache directory of this installation on this CPU.

    Computers that share a home directory thus keep separate entries, and never run each other's code.
    """
    root = os.environ.get("ASSOCLAB_CACHE") or platformdirs.user_cache_path("assoclab", appauthor=False)
    installation = sys.executable if getattr(sys, "frozen", False) else sys.prefix
    key = f"{__file__} {installation} {sys.version} {get_target_cpu()}"
    return Path(root, hashlib.sha256(key.encode()).hexdigest()[:12])


def _compute_checksum(kernel_name: str, payload: bytes) -> bytes:
    return hashlib.sha256(
        _hash_toolchain() + _hash_sources(kernel_name.rpartition(".")[0]) + payload
    ).digest()


@functools.cache
def _hash_toolchain() -> bytes:
    """Return a digest of the way in which numba is called, and of its version and llvmlite's."""
    digest = hashlib.sha256(Path(__file__).with_name("compiler.py").read_bytes())
    # A bundle has no source files of its libraries, and their versions cannot change.
    for package in () if getattr(sys, "frozen", False) else ("numba", "llvmlite"):
        if (spec := find_spec(package)) and spec.origin:
            digest.update(Path(spec.origin).with_name("_version.py").read_bytes())
    return digest.digest()


@functools.cache
def _hash_sources(module_name: str) -> bytes:
    """Return a digest of the source of `module_name` and of the modules of its package that it imports.

    Imports are followed transitively, so every helper, constant and NamedTuple of a kernel is covered.
    """
    package = module_name.partition(".")[0]
    sources: dict[str, str] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        path = getattr(sys.modules.get(name), "__file__", None)
        if name in sources or name.partition(".")[0] != package or not path:
            continue
        sources[name] = Path(path).read_text(encoding="utf-8")
        for parent, members, module in _IMPORT_PATTERN.findall("\n" + sources[name]):
            # An imported member may itself be a module.
            pending += [parent or module, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).digest()
