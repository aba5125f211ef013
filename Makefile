PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo test lint bench scaling generated wheel torch windows arm

demo: $(VENV)/.has-base
	@mkdir -p demo
	$(BIN)/modelc show double_pendulum
	$(BIN)/modelc run double_pendulum --dt 0.0001 -o demo/double_pendulum.png
	$(BIN)/modelc run double_pendulum -o demo/double_pendulum.gif
	$(BIN)/modelc export double_pendulum -o demo/double_pendulum.html

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto $(PYTEST_ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(ONLY)

scaling: $(VENV)/.has-base
	$(BIN)/python benchmarks/scaling.py

generated: $(VENV)/.has-base
	$(BIN)/python generated/rewrite.py

# Installs a built wheel at the lowest declared versions, and uses it outside the checkout.
wheel: $(VENV)/.has-lint
	.ci/check-wheel $(BIN)/python

# The tests of `modules="torch"`. PyTorch is large, so `make test` does not install it.
TORCH ?= torch
torch: $(VENV)/.has-test
	$(INSTALL) "$(TORCH)"
	$(BIN)/python -c "import torch"
	$(BIN)/pytest tests/unrolled -k torch $(PYTEST_ARGS)

# The smoke tests under Wine, and under QEMU. Each needs Debian or Ubuntu on x86-64.
windows arm: | $(BIN)/python
	.ci/smoke $@ $(BIN)/python $(PYTEST_ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-base: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) --only-binary heyoka -e ".[$*]"
	@touch $@
