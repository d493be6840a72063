# What is built and downloaded lies outside the checkout, where every clone can use it.
export OFFPRINT_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/offprint
export CARGO_TARGET_DIR ?= $(OFFPRINT_CACHE)/target
export OFFPRINT_BIN := $(CARGO_TARGET_DIR)/release/offprint
export DATA
PYTHON := $(OFFPRINT_CACHE)/venv/bin
SPARK_PYTHON := $(OFFPRINT_CACHE)/spark-venv/bin
PREFIX ?= $(HOME)/.local

.PHONY: run build install dist check test test-install lint bench test-spark test-spark-small python

# Serves the samples or, with DATA=folder, your records. ARGS goes to `offprint serve`.
run: build
ifdef DATA
	@case "$$DATA" in "~/"*) DATA="$$HOME/$${DATA#??}" ;; esac; exec "$(OFFPRINT_BIN)" serve "$$DATA" $(ARGS)
else
	@exec "$(OFFPRINT_BIN)" serve samples --store offprint-data-samples $(ARGS)
endif

build:
	@scripts/cargo build --release

install: build
	install -d "$(PREFIX)/bin"
	install "$(OFFPRINT_BIN)" "$(PREFIX)/bin/offprint"

# These compile the bundled RocksDB, in a build folder of their own.
dist test-install: export CARGO_TARGET_DIR = $(OFFPRINT_CACHE)/portable
dist:
	@scripts/need c++ libclang venv npm
	python3 scripts/dist.py

test-install: python
	@scripts/need c++ libclang npm git
	OFFPRINT_TEST_INSTALL=1 "$(PYTHON)/pytest" -q tests/test_install.py $(ARGS)

python:
	@scripts/venv "$(OFFPRINT_CACHE)/venv" tests/requirements.txt benches/requirements.txt

# The quick loop: no release build, Python or browser.
check:
	@scripts/need c++ libclang pkg-config
	cargo fmt --check
	scripts/cargo clippy --all-targets -- -D warnings
	scripts/cargo test

test:
	@scripts/need c++ libclang pkg-config venv curl ps npm chromium firefox pdflatex biber biblatex pdftotext
	@$(MAKE) --no-print-directory build python
	scripts/cargo test
	"$(PYTHON)/pytest" -q --numprocesses 3 --dist loadfile $(ARGS)

lint: python
	cargo fmt --check
	scripts/cargo clippy --all-targets -- -D warnings
	"$(PYTHON)/ruff" check .
	"$(PYTHON)/ruff" format --check .
	"$(PYTHON)/mypy" benches scripts/dist.py spark/convert.py

# Beside stock oxigraph, Virtuoso, Fluree and maplib. The corpus needs OFFPRINT_TEST_DATA.
bench: build python
	@scripts/need virtuoso-t wrk
	"$(PYTHON)/python" benches/queries.py --offprint "$(OFFPRINT_BIN)" --work "$(OFFPRINT_CACHE)/bench" $(ARGS)

test-spark: export OFFPRINT_SPARK_CORPUS = 1
test-spark test-spark-small: build
	@scripts/need java $(if $(OFFPRINT_SPARK_CORPUS),virtuoso-t)
	@scripts/venv "$(OFFPRINT_CACHE)/spark-venv" spark/requirements.txt
	"$(SPARK_PYTHON)/pytest" -q spark
