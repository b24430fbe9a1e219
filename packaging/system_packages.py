"""Checks the Python version, and installs the Debian packages that Qt and venv need.

Without root, it prints the command that installs them. `make` runs it with the user's default Python, so this
file and system_libraries.py, which it loads, must use only syntax that Python 3.6 can run.
"""

import ctypes
import importlib.util
import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

MIN_PYTHON_VERSION = (3, 15)
SYSTEM_LIBRARIES_PATH = Path(__file__).resolve().parents[1] / "gui" / "app" / "system_libraries.py"


def main() -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        required_version = ".".join(map(str, MIN_PYTHON_VERSION))
        print(
            f"AssocLab needs Python {required_version} or later, but {sys.executable} is "
            f"{platform.python_version()}.\n"
            "Install it from https://www.python.org/downloads/ or with your package manager, then run:\n"
            f"  make run PYTHON=python{required_version}",
            file=sys.stderr,
        )
        return 1
    return install_missing_packages() if sys.platform == "linux" else 0


def install_missing_packages() -> int:
    """Install the missing packages, or print the command that does. Return the exit status."""
    packages_by_library = runpy.run_path(str(SYSTEM_LIBRARIES_PATH))["DEBIAN_PACKAGES"]
    packages = [package for library, package in packages_by_library.items() if not can_load_library(library)]
    if not importlib.util.find_spec("ensurepip"):
        packages.insert(0, f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    if not packages:
        return 0
    command = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        if subprocess.call([*command, "-qq"], env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}) == 0:
            return 0
    print(
        "Some system packages are missing. On Debian or Ubuntu, run:\n"
        f"  sudo apt-get update && sudo {' '.join(command)}",
        file=sys.stderr,
    )
    return 1


def can_load_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
