"""Builds the offline bundle for this system from a wheel in a clean environment, tests it, and writes it to
dist/.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUTPUT_DIRECTORY = ROOT / "dist"
SOURCE_NAMES = "core", "gui", "resources", "docs", "pyproject.toml", "README.md", "LICENSE"
CONSOLE_EXECUTABLES = {"win32": "assoclab-cli.exe", "darwin": "Contents/MacOS/assoclab"}


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        build_directory = Path(temporary_directory)
        python = _create_environment(build_directory)
        bundle_directory = build_directory / ("AssocLab.app" if sys.platform == "darwin" else "AssocLab")
        _run_command(python, ROOT / "packaging" / "freeze.py", bundle_directory, cwd=build_directory)
        executable = bundle_directory / CONSOLE_EXECUTABLES.get(sys.platform, "assoclab")
        _precompile_engine(executable, bundle_directory, build_directory)
        if sys.platform == "darwin":
            # The added files have invalidated the signature.
            _run_command(
                "codesign", "--force", "--deep", "--sign", "-", bundle_directory, cwd=build_directory
            )
        _run_command(executable, "--self-test", cwd=build_directory)
        archive = _create_archive(bundle_directory)
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")


def _create_environment(build_directory: Path) -> Path:
    """Install the project and cx_Freeze into a new environment in `build_directory`. Return its Python."""
    # Build from a copy, because setuptools would put stale files from build/ into the wheel.
    (source_directory := build_directory / "source").mkdir()
    for name in SOURCE_NAMES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source_directory / name)
    venv.create(build_directory / "env", with_pip=True, symlinks=sys.platform != "win32")
    python = build_directory / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    pip_options = ["--quiet", "--disable-pip-version-check", "--constraint", str(ROOT / "constraints.txt")]
    _run_command(
        python, "-m", "pip", "install", *pip_options, f"{source_directory}[bundle]", cwd=build_directory
    )
    return python


def _precompile_engine(executable: Path, bundle_directory: Path, build_directory: Path) -> None:
    """Compile every kernel for a baseline CPU, into the read-only cache in `bundle_directory`."""
    cache_directory = build_directory / "baseline-cache"
    _run_command(
        executable,
        "prepare",
        cwd=build_directory,
        ASSOCLAB_CACHE=str(cache_directory),
        # x86-64-v2 has a population count instruction, as every 64-bit Arm CPU does.
        NUMBA_CPU_NAME="x86-64-v2" if platform.machine().lower() in ("x86_64", "amd64") else "generic",
        NUMBA_CPU_FEATURES="",
    )
    (installation_directory,) = cache_directory.iterdir()
    jit_directory = next(bundle_directory.rglob("assoclab/core/jit"))
    shutil.copytree(installation_directory, jit_directory / "precompiled")


def _create_archive(bundle_directory: Path) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    name = f"AssocLab-{version}-{platform.system()}-{platform.machine()}".lower()
    archive_format = "zip" if sys.platform == "win32" else "xztar"
    return Path(
        shutil.make_archive(
            str(OUTPUT_DIRECTORY / name), archive_format, bundle_directory.parent, bundle_directory.name
        )
    )


def _run_command(*command: str | Path, cwd: Path, **variables: str) -> None:
    """Run `command` without a display, with the environment `variables`, and with an empty kernel cache."""
    defaults = {"QT_QPA_PLATFORM": "offscreen", "ASSOCLAB_CACHE": str(cwd / "cache")}
    subprocess.run(command, cwd=cwd, check=True, env=os.environ | defaults | variables)


if __name__ == "__main__":
    main()
