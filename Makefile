PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint macros check-macros test-browser test-spark benchmark

demo: $(VENV)/.installed
	$(BIN)/liftsql demo --report report.html

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.installed-ci $(VENV)/.installed-spark
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint macros/liftsql.sql

macros: $(VENV)/.installed
	$(BIN)/python -m liftsql.render.script > $(VENV)/liftsql.sql
	cp $(VENV)/liftsql.sql macros/liftsql.sql
	$(BIN)/python docs/make_reference.py > docs/reference.md

check-macros: $(VENV)/.installed
	$(BIN)/python -m liftsql.render.script | cmp - macros/liftsql.sql \
		|| { echo "macros/liftsql.sql is stale: run make macros"; exit 1; }

test-browser: $(VENV)/.installed-dev $(VENV)/.installed-ci
	$(BIN)/pytest -q -m browser

test-spark: $(VENV)/.installed-dev $(VENV)/.installed-spark
	$(BIN)/pytest -q -m spark

benchmark: $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks.peers

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q --disable-pip-version-check -e .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q --disable-pip-version-check -e '.[$*]'
	touch $@
