# Each target sets up what it needs in .venv. Use another interpreter with: make PYTHON=python3.15 demo
# The tests need the version in .python-version, since onnxruntime has no build for a later one.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

.PHONY: demo test lint wheel clean

demo: .venv/base
	$(BIN)/gemsift cluster examples/feedback.csv -o out

test: .venv/development
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	bash scripts/check_install.sh

clean:
	rm -rf .venv

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/development: .venv/base
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group test --group lint
	touch $@
