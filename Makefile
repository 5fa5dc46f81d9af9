# Needs only Python 3.11 or later, a C compiler and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
BUILD_TOOLS := pip "setuptools>=77" "Cython>=3.1,<4"

.PHONY: build demo test lint web web-toolchain web-test onnx-example bench lowest-test arm-test checked-build checked-test fuzz clean

# Says what a step does, and shows its output only if it fails: $(call quietly,WHAT,COMMAND)
quietly = @echo "$(1)"; output=$$({ $(2); } 2>&1) || { echo "$$output"; exit 1; }

build: .venv/base
	$(call quietly,Compiling the kernels that changed (a minute or two at first),\
		$(BIN)/python setup.py -q build_ext --inplace && $(BIN)/python -m compileall -q formats runtime trainer)

demo: .venv/repo build
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

# An edited kernel would run its stale build, so the tests rebuild first.
PYTEST := -m pytest -q -n auto --dist loadfile
test: .venv/dev build
	$(BIN)/python $(PYTEST) $(TESTS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The npm package. JOBS=1 keeps its build to one core.
WEB := build/web
web: .venv/base web-toolchain $(WEB)/libraries.done
	$(call quietly,Building the npm package into dist/,rm -f dist/riido-hints-*.tgz && $(BIN)/python -m web.build)

# It is built again when its script says something else, and not when a checkout only touches that.
web-toolchain:
	@cmp -s web/toolchain.sh $(WEB)/toolchain.done || { rm -f $(WEB)/toolchain.done && $(MAKE) -s $(WEB)/toolchain.done; }

$(WEB)/toolchain.done:
	$(call quietly,Installing Emscripten and compiling CPython (several minutes),web/toolchain.sh $(WEB))
	@cp web/toolchain.sh $@

$(WEB)/libraries.done: web/libraries.txt | .venv/base
	$(call quietly,Fetching the sources of the browser's libraries,rm -rf $(WEB)/libraries && \
		$(BIN)/pip download -q --no-deps --no-binary "$$(grep -o '^[a-z]*' $< | paste -sd,)" -r $< -d $(WEB)/libraries && \
		cd $(WEB)/libraries && cat *.tar.gz | tar -xzi)
	@touch $@

# The package in Node, Chromium and Firefox, and the palette. PICTURE=docs/palette.png also takes its picture.
web-test: web build
	PICTURE=$(abspath $(PICTURE)) web/test/run.sh dist/riido-hints-*.tgz $(TESTS)

NPM_INSTALL := npm install --no-package-lock --no-audit --no-fund --ignore-scripts
onnx-example: .venv/onnx build
	cd examples/node && $(NPM_INSTALL)
	$(BIN)/riido export-onnx code --text -o build/code.onnx
	node examples/node/rank.js build/code.onnx examples/request.json >build/ranked.txt
	cat build/ranked.txt && head -1 build/ranked.txt | grep -q app/config.py:12

bench: .venv/dev .venv/bench .venv/peers/semble build web
	$(BIN)/python -m bench $(or $(DATA),$(error name the data folder: make bench DATA=FOLDER)) \
		$(if $(PARTS),--parts $(PARTS))

# A peer that would hold another back has an environment of its own. semble cannot use tokenizers 1.
.venv/peers/%: .venv/dev
	$(BIN)/uv venv -q --clear --python $(BIN)/python $@
	$(BIN)/uv pip install -q --python $@/bin/python $* "tokenizers<1" || { rm -r $@; exit 1; }

# The tests on the lowest version of each library that pyproject.toml allows.
TEST_TOOLS := gunicorn hypothesis openpyxl pytest pytest-xdist
lowest-test: .venv/dev build
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install -q --python .venv/lowest/bin/python --resolution lowest-direct -r pyproject.toml \
		$(addprefix --extra ,cluster mcp neural onnx repo teacher train)
	$(BIN)/uv pip install -q --python .venv/lowest/bin/python $(TEST_TOOLS)
	.venv/lowest/bin/python $(PYTEST) $(TESTS)

# Earlier builds are kept, but no source that has since been deleted.
copy_project = mkdir -p $(1) && find $(1) \( -name '*.py' -o -name '*.pxd' \) -delete && \
	git ls-files | tar -cT - | tar -xC $(1)

# The frozen files and the kernels' tests on aarch64. It needs Debian's qemu-user and gcc-aarch64-linux-gnu.
ARM := $(CURDIR)/build/arm
ARM_TESTS := tests/test_frozen.py tests/formats tests/fuzz \
	$(addprefix tests/runtime/,encoder gate hints labels lexicon ngram test_analysers.py test_text.py) tests/trainer/ngram/test_training.py
arm-test: .venv/dev $(ARM)/python
	$(BIN)/uv pip install -q --python-platform aarch64-manylinux_2_36 --python-version 3.11 \
		--target $(ARM)/root/usr/lib/python3/dist-packages -r pyproject.toml --extra repo --extra train $(TEST_TOOLS)
	$(call copy_project,$(ARM)/project)
	cd $(ARM)/project && _PYTHON_HOST_PLATFORM=linux-aarch64 \
		CC="aarch64-linux-gnu-gcc -I$(ARM)/root/usr/include/python3.11 -idirafter $(ARM)/root/usr/include" \
		LDSHARED="aarch64-linux-gnu-gcc -shared" $(CURDIR)/$(BIN)/python setup.py -q build_ext --inplace
	cd $(ARM)/project && $(ARM)/python $(PYTEST) $(or $(TESTS),$(ARM_TESTS))

$(ARM)/python:
	.ci/arm-python $(ARM)

# A copy of the project whose kernels have bounds checks and AddressSanitizer. It needs GCC on Linux.
ASAN = $$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)
CHECKED = cd build/checked && PYTHONPATH=$$PWD PYTHONMALLOC=malloc LD_PRELOAD="$(ASAN)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:detect_stack_use_after_return=0 $(CURDIR)/$(BIN)/python
FUZZ_SECONDS ?= 600

checked-build: .venv/dev
	$(call copy_project,build/checked)
	cd build/checked && RIIDO_KERNELS=checked $(CURDIR)/$(BIN)/python setup.py -q build_ext --inplace

checked-test: checked-build
	$(CHECKED) $(PYTEST) -W error::pytest.PytestUnraisableExceptionWarning $(TESTS)

fuzz: $(addprefix fuzz-,$(shell sed -n 's/^    "\([a-z_]*\)": Target.*/\1/p' tests/fuzz/targets.py))
fuzz-%: ASAN = $(wildcard $(CURDIR)/.venv/lib/*/site-packages/asan_with_fuzzer.so)
fuzz-%: checked-build .venv/fuzz
	$(CHECKED) -m tests.fuzz $* -max_total_time=$(FUZZ_SECONDS)

clean:
	rm -rf build dist *.egg-info
	find formats runtime trainer -name '*.so' -delete

# `build` compiles the kernels, and only those that changed, so these installs leave them out.
INSTALL := RIIDO_KERNELS=none $(BIN)/pip install -q --no-build-isolation -e

.venv/base: pyproject.toml
	$(call quietly,Installing riido-hints into .venv,$(PYTHON) -m venv .venv && \
		$(BIN)/pip install -q --upgrade $(BUILD_TOOLS) && $(INSTALL) .)
	@touch $@

.venv/%: .venv/base
	$(call quietly,Installing the $* extra,$(INSTALL) ".[$*]")
	@touch $@
