# Each target installs what it needs: Python packages into .venv, and R as tools/find_r.sh decides.

PYTHON ?= python3
BIN := .venv/bin
R_LIBRARY := $(CURDIR)/build/r/library

# Without bytecode, every import of TensorFlow takes three times as long.
unexport PYTHONDONTWRITEBYTECODE

WITH_R = PATH="$$(cat .venv/r-folder):$$PATH" RETICULATE_PYTHON="$(CURDIR)/$(BIN)/python" \
	R_LIBS="$(R_LIBRARY)" RPY2_CFFI_MODE=ABI
# conda-forge's R needs its own C++ library, which rpy2 would load too late.
FOR_RPY2 = $(addprefix LD_PRELOAD=,$(wildcard $(CURDIR)/.renv/lib/libstdc++.so.6))

MODEL_TESTS = tests/model tests/recipes/test_network.py \
	$(addprefix tests/keras/test_,building.py from_keras.py padding.py training.py)

.PHONY: demo setup test lint test-python test-plain test-r test-vignettes r-package vignettes generate bench

demo: .venv/installed
	$(BIN)/python examples/demo.py

setup: .venv/tools-installed

# The other checks use one core each, so they take turns beside the Python tests.
test: r-package
	$(MAKE) --jobs 2 --output-sync=target --assume-old=r-package \
		test-python lint test-r test-plain test-vignettes

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python tools/generate_r.py --check
	$(BIN)/python tools/generate_reference.py --check
	$(WITH_R) Rscript tools/lint_r.R

test-r: setup
	$(WITH_R) tools/check_r.sh

test-python: r-package
	$(WITH_R) $(FOR_RPY2) $(BIN)/pytest -q --numprocesses 2 --dist loadfile --durations 12 $(TESTS)

test-plain: setup
	PYKERAS3R_ACCELERATE=0 $(BIN)/pytest -q -p no:cacheprovider $(MODEL_TESTS)

test-vignettes: setup
	$(WITH_R) Rscript vignettes/render.R --sample

r-package: setup
	$(WITH_R) tools/build_r.sh build/r

vignettes: r-package
	$(WITH_R) Rscript vignettes/render.R

generate: setup
	$(BIN)/python tools/generate_r.py
	$(BIN)/python tools/generate_reference.py

bench: r-package
	$(BIN)/pip install --quiet --group bench
	$(WITH_R) $(BIN)/python benchmarks/run.py $(SECTIONS)

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/r-folder: DESCRIPTION environment.yml | .venv/installed
	tools/find_r.sh > $@.new
	mv $@.new $@

.venv/tools-installed: .venv/installed .venv/r-folder
	$(WITH_R) $(BIN)/pip install --quiet --no-compile --editable ".[jax,r,spark,torch]" --group test
	touch $@
