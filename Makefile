PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Datumaro caps the versions of NumPy, Pillow and pandas, so it has a venv of its own.
DATUMARO := .venv-datumaro

.PHONY: run test lint bench docs setup surveys

run: setup
	$(BIN)/python main.py $(ARGS)

test: setup $(INSTALLED)-test $(DATUMARO)/installed
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup $(INSTALLED)-bench $(DATUMARO)/installed
	$(BIN)/python -m tests.benchmarks
	$(BIN)/python -m tests.benchmarks.batches
	$(BIN)/python -m tests.benchmarks.repair
	$(BIN)/python -m tests.benchmarks.leaks
	$(BIN)/python -m tests.gui.state.killing
	$(BIN)/python -m tests.benchmarks.review
	$(BIN)/python -m tests.benchmarks.payoff
	$(BIN)/python -m tests.benchmarks.clicks
	$(BIN)/python -m tests.benchmarks.snapping

docs: setup $(INSTALLED)-test
	$(BIN)/python -m inspector.findings > docs/findings.md
	$(BIN)/python -m tests.screenshots

surveys: setup $(INSTALLED)-test
	$(BIN)/python -m inspector.batches.run.surveys.transforms resources/transforms.json

# Qt's system libraries are installed where that needs no password. Otherwise the command is printed.
setup: $(INSTALLED)
	@install=$$($(BIN)/python -m inspector.gui.preflight); \
	if [ -z "$$install" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && sh -c "$$install"; then :; \
	elif sudo -n sh -c "$$install" 2>/dev/null; then :; \
	else echo "The window needs system libraries. Install them with: sudo sh -c '$$install'"; fi

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e .
	$(BIN)/python -m compileall -q inspector
	touch $@

$(INSTALLED)-test $(INSTALLED)-bench $(INSTALLED)-lint: $(INSTALLED)-%: $(INSTALLED)
	$(BIN)/python -m pip install -e '.[$*]'
	touch $@

$(DATUMARO)/installed:
	$(PYTHON) -m venv $(DATUMARO)
	$(DATUMARO)/bin/python -m pip install datumaro
	touch $@
