"""Freezes the installed program with cx_Freeze: `freeze.py OUTPUT_DIRECTORY`.

build_bundle.py runs this in a clean environment. cx_Freeze brings its own Python executable, so unlike
PyInstaller it needs no shared libpython.
"""

import compileall
import py_compile
import shutil
import sys
from importlib.metadata import distribution, version
from pathlib import Path

from bundle_contents import collect_licences, copy_system_libraries, remove_unused_files
from cx_Freeze import Executable, setup
from PySide6.QtGui import QGuiApplication, QIcon

import assoclab.resources
from assoclab.core.formats.registry import ARFF

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
PACKAGE_DIRECTORY = Path(assoclab.resources.__file__).parents[1]
# These import some of their own modules by name, where cx_Freeze cannot follow.
WHOLE_PACKAGES = [
    "assoclab",
    "chardet",
    "encodings",
    "llvmlite",
    "numba",
    "numpy",
    "platformdirs",
    "pyqtgraph",
]
# pyqtgraph imports the Qt modules by name, and cx_Freeze leaves pydoc out by default.
PYQTGRAPH_IMPORTS = [
    "PySide6.QtOpenGL",
    "PySide6.QtOpenGLWidgets",
    "PySide6.QtSvg",
    "PySide6.QtTest",
    "pydoc",
]
CJK_CODEC_MODULES = ["_multibytecodec", *(name for name in sys.stdlib_module_names if "_codecs_" in name)]
UNUSED_QT_MODULES = [
    "Network",
    "Qml",
    "Quick",
    "QuickWidgets",
    "Sql",
    "UiTools",
    "Xml",
    "DBus",
    "Help",
    "Designer",
]
UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in UNUSED_QT_MODULES),
    *("tkinter", "setuptools", "pip", "readline", "narwhals", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("numba.tests", "numba.cuda.tests", "llvmlite.tests", "numpy.f2py", "test"),
]
DOCUMENT_TYPES = {
    "AssocLab project": ("Editor", "assoclab"),
    "ARFF data": ("Viewer", ARFF.suffixes[0].removeprefix(".")),
}
"""For macOS: the role and the file extension of each type that the program opens."""


def main() -> None:
    output_directory = Path(sys.argv[1])
    icon_path = _write_icon()
    script = PACKAGING_DIRECTORY / "bundle_main.py"
    is_windows = sys.platform == "win32"
    executables = [
        Executable(script, target_name="assoclab", base="gui" if is_windows else "console", icon=icon_path)
    ]
    if is_windows:
        # A Windows executable is either a console or a GUI program, so the commands need a second one.
        executables.append(Executable(script, target_name="assoclab-cli", base="console", icon=icon_path))
    # The self-test imports gui_driver.
    sys.path.append(str(PACKAGING_DIRECTORY.parent / "tests" / "helpers"))
    setup(
        name="AssocLab",
        version=version("assoclab"),
        executables=executables,
        script_args=["--quiet", "bdist_mac" if sys.platform == "darwin" else "build_exe"],
        options={
            "build_exe": {
                "packages": WHOLE_PACKAGES,
                "includes": [*PYQTGRAPH_IMPORTS, *CJK_CODEC_MODULES, *_find_mypyc_modules("chardet")],
                "excludes": UNUSED_MODULES,
                "zip_include_packages": [],
                "include_msvcr": True,
                "silent_level": 3,
            },
            "bdist_mac": {
                "bundle_name": "AssocLab",
                "iconfile": icon_path,
                "plist_items": _get_plist_items(),
            },
        },
    )
    (built_directory,) = Path("build").glob("AssocLab.app" if sys.platform == "darwin" else "exe.*")
    shutil.move(built_directory, output_directory)
    contents = output_directory / "Contents" / "Resources" if sys.platform == "darwin" else output_directory
    _copy_package_source(contents / "lib")
    remove_unused_files(contents / "lib")
    system_libraries = copy_system_libraries(contents / "lib") if sys.platform == "linux" else []
    collect_licences(system_libraries, contents / "licences")
    for path in PACKAGING_DIRECTORY.parent / "LICENSE", PACKAGING_DIRECTORY / "NOTICES.md":
        shutil.copy(path, contents)
    if sys.platform == "linux":
        for path in icon_path, *(PACKAGING_DIRECTORY / "linux").iterdir():
            shutil.copy(path, contents)


def _find_mypyc_modules(name: str) -> list[str]:
    """Return the top-level modules that the compiled code of the distribution `name` imports from C."""
    return [file.name.partition(".")[0] for file in distribution(name).files or () if "__mypyc." in file.name]


def _write_icon() -> Path:
    """Write the icon in this system's format to the current directory, and return its path."""
    path = Path.cwd() / {"win32": "assoclab.ico", "darwin": "assoclab.icns"}.get(sys.platform, "assoclab.png")
    application = QGuiApplication([])
    if not QIcon(str(PACKAGE_DIRECTORY / "resources" / "icons" / "assoclab.svg")).pixmap(256).save(str(path)):
        raise OSError(f"Cannot write {path}.")
    application.shutdown()
    return path


def _get_plist_items() -> list[tuple[str, object]]:
    document_types = [
        {"CFBundleTypeName": name, "CFBundleTypeRole": role, "CFBundleTypeExtensions": [extension]}
        for name, (role, extension) in DOCUMENT_TYPES.items()
    ]
    return [
        ("CFBundleIdentifier", "org.assoclab.AssocLab"),
        ("CFBundleShortVersionString", version("assoclab")),
        ("CFBundleVersion", version("assoclab")),
        ("CFBundleDocumentTypes", document_types),
    ]


def _copy_package_source(library_directory: Path) -> None:
    """Replace the frozen package in `library_directory` by its source, which the kernel cache hashes."""
    shutil.rmtree(destination := library_directory / "assoclab")
    shutil.copytree(PACKAGE_DIRECTORY, destination, ignore=shutil.ignore_patterns("__pycache__"))
    # Unpacking an archive can change file times, and a read-only directory cannot take new bytecode.
    compileall.compile_dir(
        destination,
        quiet=1,
        stripdir=str(library_directory),
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
    metadata_directory = library_directory / f"assoclab-{version('assoclab')}.dist-info"
    metadata_directory.mkdir(exist_ok=True)
    (metadata_directory / "METADATA").write_text(
        distribution("assoclab").read_text("METADATA") or "", "utf-8"
    )


if __name__ == "__main__":
    main()
