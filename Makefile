PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint bench docs setup

run: setup
	$(BIN)/python main.py $(ARGS)

test: setup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m tests.benchmarks
	$(BIN)/python -m tests.benchmarks.batches
	$(BIN)/python -m tests.benchmarks.repair

docs: setup
	$(BIN)/python -m inspector.findings > docs/findings.md
	$(BIN)/python -m tests.screenshots

# Qt's system libraries are installed where that needs no password. Otherwise the command is printed.
setup: $(INSTALLED)
	@install=$$($(BIN)/python -m inspector.gui.preflight); \
	if [ -z "$$install" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && sh -c "$$install"; then :; \
	elif sudo -n sh -c "$$install" 2>/dev/null; then :; \
	else echo "The window needs system libraries. Install them with: sudo sh -c '$$install'"; fi

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e '.[cluster,dev,peers]'
	$(BIN)/python -m compileall -q inspector
	touch $@
