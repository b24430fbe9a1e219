"""Atomic file writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import shutil

from assoclab.core.errors import DataError
from assoclab.core.formats.os_errors import format_os_error

_DESCRIPTOR_DIRECTORY = Path("/proc/self/fd")


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield the path of an empty temporary file, which replaces `path` on success.

    If the `with` block raises, `path` is unchanged. An OSError is raised as DataError.
    """
    name = Path(path).name
    # Resolve symbolic links, so that the target is replaced and the link stays.
    target = Path(os.path.realpath(path))
    temporary_path = target.parent / f".saving-{os.urandom(6).hex()}{Path(path).suffix}"
    try:
        if target.exists() and not target.is_file():
            raise DataError(f"Cannot save {name}: it is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise DataError(f"Cannot save {name}: the file is read-only.")
        with _create_file(temporary_path) as writable_path:
            yield writable_path
            with writable_path.open("r+b") as file:
                os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except FileNotFoundError as error:
        raise DataError(f"Cannot save {name}: the folder {target.parent} does not exist.") from error
    except OSError as error:
        raise DataError(f"Cannot save {name}: {format_os_error(error, target)}.") from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


@contextmanager
def _create_file(path: Path) -> Iterator[Path]:
    """Yield the path through which to write the new file `path`.

    Where the system allows it, the file gets its name only on exit, so a killed process leaves nothing.
    """
    if (descriptor := _open_unnamed_file(path.parent)) is None:
        path.touch(exist_ok=False)
        yield path
        return
    try:
        yield (unnamed_path := _DESCRIPTOR_DIRECTORY / str(descriptor))
        try:
            os.link(unnamed_path, path, follow_symlinks=True)
        except OSError:
            # Some file systems have unnamed files but no hard links.
            shutil.copyfile(unnamed_path, path)
    finally:
        os.close(descriptor)


def _open_unnamed_file(directory: Path) -> int | None:
    """Return the descriptor of a new unnamed file in `directory`, or None if the system has no such files."""
    if (flag := getattr(os, "O_TMPFILE", 0)) and _DESCRIPTOR_DIRECTORY.is_dir():
        with suppress(OSError):
            return os.open(directory, flag | os.O_RDWR, 0o666)
    return None
