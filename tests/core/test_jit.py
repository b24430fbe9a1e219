import importlib
import os
import pkgutil
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import assoclab.core
from assoclab.core import warm_up
from assoclab.core.jit import cache as compile_cache
from assoclab.core.jit import kernel as jit
from assoclab.core.jit.machine_code import MachineCode

SHUFFLE_SCRIPT = """
from assoclab.core.java.random import shuffle_rows
from assoclab.core.jit.kernel import ForceCompileProgress
print(shuffle_rows(42, 5, 4, ForceCompileProgress()).tolist())
"""


def test_warm_up_loads_every_kernel():
    for module in pkgutil.walk_packages(assoclab.core.__path__, "assoclab.core."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    script = "from assoclab.core import warm_up; warm_up.compile_all();"
    script += "print(*(kernel.name for kernel in warm_up.warm_up_jobs.get_kernels() if kernel.is_loaded))"
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert sorted(names) == sorted(kernel.name for kernel in jit.KERNELS)


def test_corrupt_or_unwritable_cache_gives_the_same_result(tmp_path):
    def run_shuffle(cache):
        environment = {**os.environ, "ASSOCLAB_CACHE": str(cache)}
        return subprocess.check_output([sys.executable, "-c", SHUFFLE_SCRIPT], env=environment)

    expected = run_shuffle(tmp_path)
    (code_path,) = tmp_path.rglob("*.code")
    modification_time = code_path.stat().st_mtime_ns
    assert run_shuffle(tmp_path) == expected
    assert code_path.stat().st_mtime_ns == modification_time
    original_bytes = code_path.read_bytes()
    code_path.write_bytes(original_bytes[:100] + bytes(500) + original_bytes[600:])
    assert run_shuffle(tmp_path) == expected
    assert run_shuffle(code_path / "not a directory") == expected


def test_stopping_the_warm_up_ends_its_process(tmp_path, monkeypatch, qtbot):
    monkeypatch.setenv("ASSOCLAB_CACHE", str(tmp_path))
    warm_up.stop_warm_up()
    warm_up.start_warm_up()
    qtbot.waitUntil(lambda: not jit.child_compiler_idle.is_set())
    warm_up.stop_warm_up()
    assert jit.child_compiler_idle.is_set()
    assert len(list(tmp_path.rglob("*.code"))) < len(jit.KERNELS)


def test_unwritable_cache_is_replaced_by_a_temporary_directory(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ASSOCLAB_CACHE", str(tmp_path / "file" / "cache"))
    name = jit.KERNELS[0].name
    with compile_cache.ensure_writable_cache():
        compile_cache.write_entry(name, (int,), MachineCode("q", b"code"))
        assert compile_cache.read_entry(name, (int,)) == ("q", b"code")
        directory = Path(os.environ["ASSOCLAB_CACHE"])
    assert not directory.exists()


class Scaling(NamedTuple):
    factor: float
    offsets: tuple[int, np.ndarray]


def scale_matrix(matrix, scaling, is_negated, output):
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            value = matrix[row, column] * scaling.factor + scaling.offsets[0] + scaling.offsets[1][column]
            output[row, column] = -value if is_negated else value
    return matrix.size, output[0, 0], is_negated


@pytest.mark.parametrize("step", [1, 2], ids=["contiguous", "strided"])
def test_compiled_kernel_receives_and_returns_the_same_values_as_interpreted(step, monkeypatch, tmp_path):
    monkeypatch.setenv("ASSOCLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(jit, "KERNELS", [])
    matrix = np.arange(-12, 12, dtype=np.int16).reshape(4, 6)[:, ::step]
    arguments = matrix, Scaling(-0.1, (-(2**40), np.arange(6, dtype=np.uint8).astype(np.float32))), step == 1
    expected, actual = np.zeros((2, *matrix.shape))
    run_compiled = jit.kernel(scale_matrix).select_implementation(0, jit.ForceCompileProgress())
    assert run_compiled(*arguments, actual) == scale_matrix(*arguments, expected)
    assert actual.tolist() == expected.tolist()
    with pytest.raises(TypeError, match="must be a number"):
        run_compiled("text")


@pytest.mark.parametrize("module_name", ["numba", "llvmlite"])
def test_large_job_without_the_compiler_is_interpreted_and_says_why(module_name, tmp_path):
    script = f"""
import sys
sys.modules[{module_name!r}] = None
from assoclab.core import warm_up
from assoclab.core.java.random import draw_with_replacement
from assoclab.core.progress import Progress
warm_up.start_warm_up()
print(len(draw_with_replacement(1, 10, 760_000, Progress(print))))
warm_up.stop_warm_up()
"""
    environment = {**os.environ, "ASSOCLAB_CACHE": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (process.stderr, process.stdout.split()[-1]) == ("", "760000")
    assert process.stdout.count("numba cannot be used") == 1


KERNEL_MODULE = """
from assoclab.core.jit.kernel import kernel
from example.forwarding import OFFSET

@kernel
def add_offset(value):
    return value + OFFSET
"""
KERNEL_SCRIPT = """
import sys
from assoclab.core.jit import cache as compile_cache
from assoclab.core.jit.kernel import ForceCompileProgress
from example.kernels import add_offset
print(compile_cache.is_cached(add_offset.name))
if "call" in sys.argv:
    print(add_offset.select_implementation(0, ForceCompileProgress())(1), "numba" in sys.modules)
"""


@pytest.fixture
def run_example_kernel(tmp_path):
    """Return a function that runs, in a new process, a kernel whose constant is two imports away."""
    package = tmp_path / "example"
    package.mkdir()
    (package / "kernels.py").write_text(KERNEL_MODULE)
    (package / "forwarding.py").write_text("from example.constants import OFFSET")
    (package / "constants.py").write_text("OFFSET = 10")

    def run_script(*arguments, prelude="", **variables):
        environment = {**os.environ, "ASSOCLAB_CACHE": str(tmp_path / "cache"), **variables}
        command = [sys.executable, "-B", "-c", prelude + KERNEL_SCRIPT, *arguments]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True).split()

    assert run_script("call") == ["False", "11", "True"]
    assert run_script("call") == ["True", "11", "False"]
    return run_script


def test_changed_constant_in_another_module_recompiles_the_kernel(run_example_kernel, tmp_path):
    (tmp_path / "example" / "constants.py").write_text("OFFSET = 20")
    assert run_example_kernel("call") == ["False", "21", "True"]


def test_loop_of_small_jobs_loads_cached_code(run_example_kernel):
    prelude = """
from assoclab.core.progress import Progress
from example.kernels import add_offset
for _ in range(1_000_000):
    if add_offset.select_implementation(1, Progress())(1) and add_offset.is_loaded:
        print("loaded")
        break
"""
    assert run_example_kernel(prelude=prelude) == ["loaded", "True"]


def test_cache_entry_depends_on_cpu_executable_and_numba_version(run_example_kernel, tmp_path):
    assert run_example_kernel(NUMBA_CPU_NAME="generic") == ["False"]
    assert run_example_kernel(prelude="import sys; sys.frozen = True") == ["False"]
    version_source = Path(find_spec("numba").origin).with_name("_version.py").read_text()
    (tmp_path / "numba").mkdir()
    (tmp_path / "numba" / "__init__.py").touch()
    (tmp_path / "numba" / "_version.py").write_text(version_source)
    assert run_example_kernel() == ["True"]
    (tmp_path / "numba" / "_version.py").write_text(version_source.replace(version("numba"), "0.1.0"))
    assert run_example_kernel() == ["False"]
