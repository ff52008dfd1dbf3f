PYTHON ?= python3
# The release that the tests are run with. Its CPU build is enough.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/base
	$(BIN)/playbench optimize mario --maximize jumps --segments 2 --seed 1 --out demo --force

test: lint
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python benchmarks/run.py

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet $(TORCH) --editable ".[train,rl,video,cluster,coco,neat,starcraft,dev]"
	touch $@
