"""Selects the files that the bundle includes, and collects the licences of all its contents."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution, requires
from pathlib import Path

from packaging.requirements import Requirement

_UNUSED_FILES = re.compile(
    r"Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs|Labs|Designer|Help|Sql|UiTools)|/translations/"
    r"|opengl32sw|/qml/|/libexec/|/metatypes/|/tests/|\.pyi$|\.(h|c|cpp|a)$"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls|sqldrivers|qml\w+|designer)/"
    r"|/platforms/.*q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d)|qgtk3|virtualkeyboard"
    r"|/imageformats/.*q(gif|jpeg|pdf|tga|tiff|wbmp|webp)|pyqtgraph/(examples|icons/peegee)"
)
# Qt's X11 plug-in needs these, and a desktop often lacks them. The rest must match the system's drivers.
_PORTABLE_LIBRARY = re.compile(
    r"=> (\S*/lib(?:xcb-(?:cursor|icccm|image|keysyms|render-util|util|xkb)|xkbcommon)\S*)"
)


def remove_unused_files(library_directory: Path) -> None:
    for path in list(library_directory.rglob("*")):
        if not path.is_dir() and _UNUSED_FILES.search(f"/{path.relative_to(library_directory).as_posix()}"):
            path.unlink()


def copy_system_libraries(library_directory: Path) -> list[str]:
    """Copy the X11 libraries that a desktop may lack next to Qt's own. Return their source paths."""
    qt_directory = library_directory / "PySide6" / "Qt"
    plugin = qt_directory / "plugins" / "platforms" / "libqxcb.so"
    sources: list[str] = _PORTABLE_LIBRARY.findall(subprocess.check_output(["ldd", plugin], text=True))
    for source in sources:
        # The run path lets each of them find the others.
        copy = shutil.copy(source, qt_directory / "lib")
        subprocess.run(
            [Path(sys.executable).with_name("patchelf"), "--set-rpath", "$ORIGIN", copy], check=True
        )
    return sources


def collect_licences(system_libraries: list[str], output_directory: Path) -> None:
    """Write the licences of Python, the dependencies and `system_libraries` to `output_directory`."""
    shutil.copytree(Path(__file__).with_name("licences"), output_directory)
    shutil.copy(_find_python_licence(), output_directory / "Python")
    for name in _find_dependencies("assoclab"):
        licence_files = [file for file in distribution(name).files or () if "licenses" in file.parts[1:2]]
        if text := "\n\n".join(
            Path(licence_file.locate()).read_text("utf-8") for licence_file in licence_files
        ):
            (output_directory / name).write_text(text, "utf-8")
    if shutil.which("dpkg"):
        patterns = [f"*/{Path(source).name}" for source in system_libraries]
        owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True, check=False)
        for package in set(re.findall(r"^[\w.+-]+(?=:)", owners.stdout, re.MULTILINE)):
            if (licence_file := Path("/usr/share/doc", package, "copyright")).exists():
                shutil.copy(licence_file, output_directory / package)


def _find_python_licence() -> Path:
    directories = sysconfig.get_path("stdlib"), sys.base_prefix
    return next(path for directory in directories if (path := Path(directory, "LICENSE.txt")).exists())


def _find_dependencies(name: str) -> set[str]:
    """Return the transitive dependencies of the distribution `name` on this system."""
    requirements = map(Requirement, requires(name) or ())
    direct_dependencies = {
        requirement.name
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate({"extra": ""})
    }
    return direct_dependencies.union(*map(_find_dependencies, direct_dependencies))
