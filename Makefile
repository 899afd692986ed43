PYTHON ?= python3
BIN := .venv/bin

E2EDEV ?= ../E2EDev

.PHONY: demo test lint bench bench-served bench-e2edev growth validity browser postgres cluster local-model

demo: .venv/installed browser
	$(BIN)/e2eval demo --served --resume

# Compiled first: a confined worker cannot write bytecode, nor can any process under PYTHONDONTWRITEBYTECODE.
test: .venv/installed .venv/django/installed browser postgres node_modules
	$(BIN)/python -m compileall -q actors bus e2eval sandbox scoring
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint sandbox/runners/playwright/hook sandbox/drivers/playwright
	node_modules/.bin/tsc --project jsconfig.json

# Not part of CI: it needs a checkout of E2EDev, and an idle machine.
bench: bench-served bench-e2edev

bench-served: .venv/installed .venv/django/installed browser
	$(BIN)/python -m tests.bench.served $(SERVED)

bench-e2edev: .venv/installed browser
	$(BIN)/python -m tests.bench.matrix $(E2EDEV) $(BENCH)

# Not part of CI: it scores each project seven times.
validity: .venv/installed .venv/django/installed browser
	$(BIN)/python -m tests.bench.validity $(VALIDITY)

# Not part of CI: it measures time.
growth: .venv/installed
	$(BIN)/python -m tests.bench.growth $(GROWTH)

# Not part of CI: Ray is a large download, and starts slowly.
cluster: .venv/installed browser
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[ray]'
	sh tests/cluster/run.sh

# Optional, and not part of CI: it downloads llama.cpp and a small model.
local-model: .venv/installed
	sh tests/local_model/run.sh

# For the tests, and to check the hook of Playwright Test.
node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	touch $@

# The Django example has an environment of its own, with an older Behave and Selenium.
.venv/django/installed: examples/django-library/requirements.txt | .venv/installed
	$(PYTHON) -m venv .venv/django
	.venv/django/bin/python -m pip install --quiet --requirement $<
	touch $@

browser:
	@sh scripts/install-browser.sh

# After the browser, since only one apt-get can run at a time.
postgres: browser
	@sh scripts/install-postgres.sh

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,full]'
	touch $@
