PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint

run: .venv/core-installed
	@$(BIN)/hf-emoji predict "pizza night" "we saw a giraffe" "not happy today" "congrats on the new job!"

test: .venv/dev-installed
	$(BIN)/pytest

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/gensim-installed: install_gensim.py | $(BIN)/pip
	$(BIN)/python install_gensim.py
	touch $@

.venv/dev-installed: pyproject.toml .venv/gensim-installed
	$(BIN)/pip install --editable '.[dev]'
	touch $@
