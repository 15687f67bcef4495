PYTHON ?= python3
BIN := .venv/bin
TOOLS := .tools
WITH_TOOLS := PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH"
PYTEST := $(WITH_TOOLS) $(BIN)/pytest
WORKERS := --numprocesses 2 --dist loadgroup --no-loadscope-reorder -p tests.scheduling
STAMP := .venv/.installed
DBT_PROJECTS := dbt_project flight_delays/live/dbt_project

.DEFAULT_GOAL := help
.PHONY: help install tools jars bytecode demo test test-heavy lint format check-wheel check-docker test-kills bench dictionary lock clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

install: $(STAMP) ## Install the package and its tools into .venv, at the locked versions

$(STAMP): pyproject.toml requirements.lock
	@sh .ci/make_venv.sh "$(PYTHON)"
	@echo "Installing into .venv. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint requirements.lock --editable '.[dev]'
	@# Only its recorded tracks are used, by the tests.
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps traffic==2.13
	@touch $@

tools: $(addprefix $(TOOLS)/bin/,minio docker-compose azurite-blob) ## Put the programs that tests of storage and Compose need in .tools (needs micromamba and npm)

$(TOOLS)/bin/minio: PACKAGE := minio-server
$(TOOLS)/bin/docker-compose: PACKAGE := docker-compose
$(TOOLS)/bin/minio $(TOOLS)/bin/docker-compose:
	@mkdir -p $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(TOOLS)/$(@F)" --channel conda-forge $(PACKAGE)
	ln -sf ../$(@F)/bin/$(@F) $@

$(TOOLS)/bin/azurite-blob:
	@mkdir -p $(@D)
	npm install --loglevel error --no-audit --no-fund --prefix $(TOOLS)/azurite azurite@3.37.0
	ln -sf ../azurite/node_modules/.bin/$(@F) $@

jars: install ## Fetch the JARs of Delta, S3 and Kafka ahead of test-heavy (800 MB)
	PYTHONPATH=. $(BIN)/python .ci/fetch_jars.py

# The tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE each would compile these anew.
bytecode: install
	@$(BIN)/python -m compileall -q flight_delays shared

demo: install ## Run the whole pipeline on a year of real flights, offline
	$(BIN)/flight-delays demo

test: bytecode ## Run the tests
	$(PYTEST) $(WORKERS) -m "not heavy"

test-heavy: bytecode ## Run the tests that take minutes: real national months, 39 years of files, faults
	$(PYTEST) $(WORKERS) -m heavy --ignore tests/end_to_end/test_demo.py --durations 15

lint: install ## Check the Python with ruff and mypy, and the dbt models with sqlfluff
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint $(DBT_PROJECTS)

format: install ## Format the Python and the dbt models
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/sqlfluff format $(DBT_PROJECTS)

check-wheel: install ## Install outside the checkout, from a wheel and a git URL; run demo, its tests and ui
	$(BIN)/python .ci/check_wheel.py

check-docker: ## Replay the Dockerfile without Docker, and run the result (Debian, as root)
	$(PYTHON) .ci/check_docker.py

bench: bytecode ## Measure speed and memory: make bench ARCHIVES=DIR [ONLY="PART..."] [OPTIONS=--help]
	$(if $(ARCHIVES),,$(error Name a folder of BTS's monthly zip files: make bench ARCHIVES=DIR))
	$(WITH_TOOLS) $(BIN)/python -m benchmarks "$(ARCHIVES)" $(if $(ONLY),--only $(ONLY)) $(OPTIONS)

dictionary: install ## Write docs/data-dictionary.md from the contract
	$(BIN)/python -m flight_contracts.dictionary docs/data-dictionary.md

test-kills: install ## Kill a backfill at 30 seeded points, where test-heavy tries 3
	KILLS=30 $(BIN)/pytest tests/end_to_end/test_kills.py

# Does not depend on install, which fails while the lock contradicts pyproject.toml.
lock: ## Bring requirements.lock in line with pyproject.toml, keeping the pins that still fit
	@sh .ci/make_venv.sh "$(PYTHON)"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.lock

clean: ## Remove .venv, .tools, caches and build output; no lake is touched
	rm -rf .venv $(TOOLS) build dist .mypy_cache .pytest_cache .ruff_cache dbt_project/target dbt_project/logs
	find . -name __pycache__ -type d -prune -exec rm -rf {} +
