# Needs only Python 3.11 or later, a C compiler and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: build demo test palette lint bench clean

build: .venv/base
	$(BIN)/python setup.py -q build_ext --inplace
	$(BIN)/python -m compileall -q formats runtime trainer

demo: build
	$(BIN)/riido-hints --model code --limit 3 < examples/request.json | $(BIN)/python -m json.tool

# An edited kernel would run its stale build, so the tests rebuild first.
test: .venv/dev build
	$(BIN)/python -m pytest -q

# Drives examples/palette in headless Chromium. PICTURE=docs/palette.png also takes its picture.
CHROMIUM ?= $(shell command -v chromium || command -v chromium-browser || command -v google-chrome)
palette: .venv/onnx build
	cd examples/palette && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	node examples/palette/check.js $(BIN)/python "$(CHROMIUM)" $(PICTURE)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/dev .venv/bench build
	$(BIN)/python -m bench $(or $(DATA),$(error name the data folder: make bench DATA=FOLDER))

clean:
	rm -rf build dist *.egg-info
	find formats runtime trainer -name '*.so' -delete

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --upgrade pip "setuptools>=77" "Cython>=3.1,<4"
	$(BIN)/pip install -q --no-build-isolation -e .
	touch $@

.venv/%: .venv/base
	$(BIN)/pip install -q --no-build-isolation -e ".[$*]"
	touch $@
