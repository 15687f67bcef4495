PYTHON ?= python3
BIN := .venv/bin
WORKERS := --numprocesses 2 --dist loadfile
STAMP := .venv/.installed

.DEFAULT_GOAL := help
.PHONY: help install demo test test-heavy lint format check-wheel check-docker bench bench-models bench-kills bench-report dictionary lock clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

install: $(STAMP) ## Install the package and its tools into .venv, at the locked versions

$(STAMP): pyproject.toml requirements.lock
	@sh .ci/make_venv.sh "$(PYTHON)"
	@echo "Installing into .venv. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint requirements.lock --editable '.[dev]'
	@touch $@

demo: install ## Run the whole pipeline on a year of real flights, offline
	$(BIN)/flight-delays demo

test: install ## Run the tests
	$(BIN)/pytest $(WORKERS) -m "not heavy"

test-heavy: install ## Run the tests that take minutes: real national months, 39 years of files, faults
	$(BIN)/pytest $(WORKERS) -m heavy

lint: install ## Check the Python with ruff and mypy, and the dbt models with sqlfluff
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_project

format: install ## Format the Python and the dbt models
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/sqlfluff format dbt_project

check-wheel: install ## Run demo and ui outside the checkout, from a wheel and from a git URL
	$(BIN)/python .ci/check_wheel.py

check-docker: ## Replay the Dockerfile without Docker, and run the result (Debian, as root)
	$(PYTHON) .ci/check_docker.py

bench: install ## Time archive to gold beside a bare DuckDB script: make bench ARCHIVES=DIR
	$(if $(ARCHIVES),,$(error Name a folder of BTS's monthly zip files: make bench ARCHIVES=DIR))
	$(BIN)/python benchmarks/archive_to_gold.py $(ARCHIVES)

bench-models: install ## Time predict and serve, and train on 42 million rows: make bench-models LAKE=DIR
	$(if $(LAKE),,$(error Name a home with national months and models: make bench-models LAKE=DIR))
	$(BIN)/python benchmarks/predict.py $(LAKE)
	$(BIN)/python benchmarks/training_scale.py $(LAKE)

bench-report: install ## Time and size the report on a long lake: make bench-report LAKE=DIR
	$(if $(LAKE),,$(error Name a home with many months in gold: make bench-report LAKE=DIR))
	$(BIN)/python benchmarks/report_scale.py $(LAKE)

dictionary: install ## Write docs/data-dictionary.md from the contract
	$(BIN)/python -m flight_contracts.dictionary docs/data-dictionary.md

bench-kills: install ## Kill a backfill at 30 seeded points, where test-heavy tries 6
	KILLS=30 $(BIN)/pytest tests/end_to_end/test_kills.py

# Does not depend on install, which fails while the lock contradicts pyproject.toml.
lock: ## Bring requirements.lock in line with pyproject.toml, keeping the pins that still fit
	@sh .ci/make_venv.sh "$(PYTHON)"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.lock

clean: ## Remove .venv, caches and build output; no lake is touched
	rm -rf .venv build dist .mypy_cache .pytest_cache .ruff_cache dbt_project/target dbt_project/logs
	find . -name __pycache__ -type d -prune -exec rm -rf {} +
