PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-wheel browser

run: .venv/installed
	$(BIN)/fitlens

test: .venv/installed-test browser
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest

# Builds the wheel, installs it into an empty environment elsewhere, and opens the dashboard from there.
test-wheel: .venv/installed-test browser
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT \
		&& $(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$folder" . \
		&& $(PYTHON) -m venv "$$folder/env" && "$$folder/env/bin/pip" install --quiet "$$folder"/fitlens-*.whl \
		&& FITLENS_INSTALLED="$$folder/env" $(BIN)/pytest tests/browser/test_installed.py

.venv/installed .venv/installed-test: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.$(if $(findstring test,$@),[test])'
	touch $@

# A Chromium on PATH, or else the system's package, or else Playwright's own.
browser: .venv/installed-test
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium fonts-liberation; } \
		|| $(BIN)/playwright install chromium
