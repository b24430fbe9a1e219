"""Kernels are interpreted on small inputs and compiled on large ones. These fixtures force either form."""

import math

import pytest

from assoclab.core.jit import kernel


def _set_compilation_threshold(monkeypatch, min_work):
    monkeypatch.setattr(kernel, "thresholds", kernel.CompilationThresholds(min_work, min_work, min_work))


@pytest.fixture(params=["interpreted", "compiled"])
def kernel_mode(request, monkeypatch):
    """Run the test once with interpreted kernels, and once with compiled ones."""
    _set_compilation_threshold(monkeypatch, 0 if request.param == "compiled" else math.inf)


@pytest.fixture
def compiled_kernels(monkeypatch):
    _set_compilation_threshold(monkeypatch, 0)
