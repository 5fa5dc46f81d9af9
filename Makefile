# Needs only Python 3.11 or later, a C compiler and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: build demo test lint bench palette checked-build checked-test fuzz clean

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

# A copy of the project whose kernels have bounds checks and AddressSanitizer. It needs GCC on Linux.
ASAN = $$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)
CHECKED = cd build/checked && PYTHONPATH=$$PWD PYTHONMALLOC=malloc LD_PRELOAD="$(ASAN)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 $(CURDIR)/$(BIN)/python
FUZZ_SECONDS ?= 600

checked-build: .venv/dev
	mkdir -p build/checked
	git ls-files | tar -cT - | tar -xC build/checked
	cd build/checked && RIIDO_KERNELS=checked $(CURDIR)/$(BIN)/python setup.py -q build_ext --inplace

checked-test: checked-build
	$(CHECKED) -m pytest -q -W error::pytest.PytestUnraisableExceptionWarning

fuzz: $(addprefix fuzz-,container hbin index stream cursor request)
fuzz-%: ASAN = $(wildcard $(CURDIR)/.venv/lib/*/site-packages/asan_with_fuzzer.so)
fuzz-%: checked-build .venv/fuzz
	$(CHECKED) -m tests.fuzz $* -max_total_time=$(FUZZ_SECONDS)

clean:
	rm -rf build dist *.egg-info
	find formats runtime trainer -name '*.so' -delete

# `build` compiles the kernels, and only those that changed, so these installs leave them out.
INSTALL := RIIDO_KERNELS=none $(BIN)/pip install -q --no-build-isolation -e

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --upgrade pip "setuptools>=77" "Cython>=3.1,<4"
	$(INSTALL) .
	touch $@

.venv/%: .venv/base
	$(INSTALL) ".[$*]"
	touch $@
