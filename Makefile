PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all:
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup
NO_TESTS_CHOSEN := 5

.PHONY: run test lint benchmark soak generate lock

run: .venv/requirements.txt
	@$(BIN)/python manage.py serve $(ARGS)

test: .venv/requirements-dev.txt
	$(PYTEST) $(ARGS)
	TEST_DATABASE=postgresql $(PYTEST) $(ARGS) || test $$? = $(NO_TESTS_CHOSEN)

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MARGINLAB_HOME=.venv/home $(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/requirements-dev.txt .venv/requirements-benchmark.txt
	PYTHONPATH=client $(BIN)/python -m benchmarks $(ARGS)

soak: .venv/requirements-dev.txt
	PYTHONPATH=client $(BIN)/python -m benchmarks.soak $(ARGS)

# Rewrites the files that follow from declarations. A test fails if one is out of date.
generate: .venv/requirements.txt
	$(BIN)/python -m solvers.reference > docs/solver-reference.md
	$(BIN)/python -m webapp.schemas.for_client > client/marginlab_client/settings.py

# Pins what pyproject.toml declares, for every platform and Python from 3.11.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt
	$(COMPILE) --extra benchmark -c requirements-dev.txt -o requirements-benchmark.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Marginlab needs Python 3.11 or newer.")'
	$(PYTHON) -m venv .venv

.venv/%.txt: %.txt | $(BIN)/python
	@echo "Installing $< into .venv; this takes a minute, once."
	@$(INSTALL) -r $< || { echo "If a package has no wheel here, remove .venv and try: make run PYTHON=python3.13"; exit 1; }
	@$(INSTALL) 'cvxopt>=1.3.2,<1.4' 2>/dev/null || echo "cvxopt has no wheel for this machine, so the solver qp is left out."
	@cp $< $@
