PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark soak lock

run: .venv/requirements.txt
	@$(BIN)/python manage.py serve $(ARGS)

test: .venv/requirements-dev.txt
	$(BIN)/pytest --numprocesses 3 --dist loadgroup $(ARGS)

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MARGINLAB_HOME=.venv/home $(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/requirements-dev.txt .venv/requirements-benchmark.txt
	PYTHONPATH=client $(BIN)/python -m benchmarks $(ARGS)

soak: .venv/requirements-dev.txt
	PYTHONPATH=client $(BIN)/python -m benchmarks.soak $(ARGS)

# Pins what pyproject.toml declares, for every platform and Python from 3.11. Needs uv.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt
	$(COMPILE) --extra benchmark -c requirements-dev.txt -o requirements-benchmark.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Marginlab needs Python 3.11 or newer.")'
	$(PYTHON) -m venv .venv

.venv/%.txt: %.txt | $(BIN)/python
	@echo "Installing $< into .venv; this takes a minute, once."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@
