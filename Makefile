PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-wheel test-installs bench sdk

run: $(VENV)/.play
	@$(BIN)/modhost run --mods mods $(ARGS)

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples/arcade examples/auction
	@# Apart, since examples/arcade/arcade.py would stand in for the arcade library.
	$(BIN)/mypy --allow-untyped-calls examples/asteroids
	$(BIN)/mypy --explicit-package-bases --exclude 'mods/.*test_' mods sdk/templates
	$(BIN)/lint-imports
	$(BIN)/modhost sandbox build
	$(BIN)/pytest -n auto $(ARGS)

# These install into new virtual environments, so they need a package index.
test-wheel: $(VENV)/.dev
	$(BIN)/pytest tests/packaging/installs.py -k wheel $(ARGS)

test-installs: $(VENV)/.dev
	$(BIN)/pytest tests/packaging/installs.py $(ARGS)

sdk: $(VENV)/.dev
	$(BIN)/modhost sdk --out sdk --reference docs/reference/api.md
	$(BIN)/python -m tools.game_reference docs/reference/game-api.md

bench: $(VENV)/.dev
	@$(BIN)/python -m benchmarks $(ARGS)

# Set-up reads no input and prints to stderr, so `make run` works in a pipe on a fresh clone.
$(BIN)/python:
	@echo "Making a virtual environment in $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV) </dev/null >&2

$(VENV)/.play: EXTRA := window
$(VENV)/.dev: EXTRA := dev
$(VENV)/.play $(VENV)/.dev: pyproject.toml | $(BIN)/python
	@echo "Installing modhost[$(EXTRA)]" >&2
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[$(EXTRA)]" </dev/null >&2
	@touch $@
