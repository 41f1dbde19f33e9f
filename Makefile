PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmarks clean

run: .venv/has-cpcompare
	$(BIN)/cpcompare run

test: .venv/has-test
	$(BIN)/pytest -n auto -q

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/has-cpcompare
	$(BIN)/python -m benchmarks

clean:
	rm -rf .venv build *.egg-info

.venv/has-cpcompare: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: .venv/has-cpcompare
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
