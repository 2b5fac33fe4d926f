PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test browser

run: .venv/installed
	$(BIN)/fitlens

test: .venv/installed-test browser
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest

.venv/installed .venv/installed-test: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.$(if $(findstring test,$@),[test])'
	touch $@

# A Chromium on PATH, or else the system's package, or else Playwright's own.
browser: .venv/installed-test
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium fonts-liberation; } \
		|| $(BIN)/playwright install chromium
