BIN := .venv/bin
PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
# uv finds or fetches the right Python. Without one on the PATH, any Python can install it into .uv.
UV := $(or $(shell command -v uv),.uv/bin/uv)
# These have no wheel, but are plain Python and data. Nothing else may be built.
WHEEL_OPTIONS := --only-binary :all: $(addprefix --no-binary ,suiko unidic-lite ipadic rouge-score)

.PHONY: study test quick lint lab lock

study: .venv/installed
	$(BIN)/suiko study $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

quick: lint
	$(BIN)/pytest -m quick $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

lab: .venv/installed
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks

.uv/bin/uv:
	$(PYTHON) -m venv .uv && .uv/bin/python -m pip install --quiet --only-binary :all: uv \
	  || { echo "Install uv (https://docs.astral.sh/uv/), then run make again." >&2; exit 1; }

.venv/installed: pyproject.toml constraints.txt .python-version | $(UV)
	$(BIN)/python -V 2>/dev/null | grep -q " $(PYTHON_VERSION)\." || $(UV) venv --clear --no-project --python $(PYTHON_VERSION) .venv \
	  || { echo "Install Python $(PYTHON_VERSION), then run make again." >&2; exit 1; }
	$(UV) pip install --compile-bytecode --python $(BIN)/python $(WHEEL_OPTIONS) --constraint constraints.txt --editable '.[dev]'
	touch $@

lock: | $(UV)
	{ echo '# The tested versions. `make lock` writes this file; pyproject.toml declares the dependencies.'; \
	  $(UV) pip compile --quiet --python-version $(PYTHON_VERSION) --extra dev --no-header --no-annotate pyproject.toml; \
	} > constraints.new && mv constraints.new constraints.txt
