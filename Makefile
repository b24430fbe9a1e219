PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint bundle benchmark screenshots system

run: .venv/has-app
	$(BIN)/assoclab $(FILE)

test: .venv/has-test
	$(BIN)/python -m pytest -q

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	@# mypy cannot follow setuptools' package-dir, so links give it the installed names.
	mkdir -p build/typing/assoclab
	for name in core gui resources docs; do ln -sfn ../../../$$name build/typing/assoclab/$$name; done
	$(BIN)/mypy
	MYPYPATH=packaging:tests/helpers $(BIN)/mypy main.py packaging/*.py

bundle: | system
	$(PYTHON) packaging/build_bundle.py

benchmark: .venv/has-benchmark
	$(BIN)/python -m benchmarks $(NAMES)

screenshots: .venv/has-app
	$(BIN)/python packaging/make_screenshots.py

system:
	@$(PYTHON) packaging/system_packages.py

.venv/has-app: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q core gui
	@echo "Compiling the mining engine. This happens once."
	-$(BIN)/assoclab prepare
	touch $@

.venv/has-%: .venv/has-app
	$(INSTALL) --editable ".[$*]"
	touch $@
