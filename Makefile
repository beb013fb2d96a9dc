# The front door. CMake does the building; scripts/install.py fetches what each target needs into .deps.
#
#   make          the optimised program, at build/hoodlet
#   make demo     stream generated trips into a table under demo/ and query it
#   make package  the installed tree, at build/package; then PYTHONPATH=python finds the binding
#   make install  copy that tree under a prefix        (PREFIX=~/.local)
#   make dist     the same as a tarball and a wheel, in dist/
#   make test     unit, end-to-end and interop tests   (PYTEST_FLAGS='-k compaction')
#   make soak     the longer forms of the tests, with libFuzzer and ThreadSanitizer; some hours
#   make lint     every linter                         (FILES='src/read')
#   make format   rewrite the code's layout            (FILES='src/read')
#   make docs     rewrite docs/options.md from the option table
#   make bench    measure Hoodlet against Spark        (BENCH_FLAGS=--help)
#   make clean    remove what was built, but not .deps

PYTHON ?= python3
PREFIX ?= /usr/local
INSTALL := $(PYTHON) scripts/install.py
VENV := .deps/venv/bin
PYTEST := $(VENV)/pytest --numprocesses 2 --dist loadgroup

TOOLCHAIN := $(or $(realpath .deps),$(CURDIR)/.deps)/build
WITH_TOOLCHAIN := PATH="$(TOOLCHAIN)/bin:$$PATH" CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
CONFIGURE := $(WITH_TOOLCHAIN) cmake -S . -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(TOOLCHAIN)" $(CMAKE_FLAGS)
BUILD := $(WITH_TOOLCHAIN) cmake --build

# Clang gets GCC's headers and libraries, which the other libraries were built against.
CLANG := $(dir $(TOOLCHAIN))clang/bin/clang
FUZZ_FLAGS := -fsanitize=fuzzer-no-link --sysroot=$(TOOLCHAIN)/x86_64-conda-linux-gnu/sysroot --gcc-toolchain=$(TOOLCHAIN)

THREADED_UNIT_TESTS := test_pool test_seats test_storage test_parquet_writer test_model
THREADED_TESTS := ingest upkeep cluster concurrency verify monitor run record_index

.PHONY: all configure package install dist demo test soak race-test unit-test fuzzers lint format docs bench clean
.NOTPARALLEL:

all: configure
	@$(BUILD) build --target hoodlet

configure:
	@$(INSTALL) build
	@$(CONFIGURE) -B build -DCMAKE_BUILD_TYPE=Release

package: configure
	@$(BUILD) build --target hoodlet hoodlet_shared
	@$(PYTHON) scripts/bundle.py

install: package
	@$(PYTHON) scripts/distribute.py install "$(DESTDIR)$(PREFIX)"

dist: package
	@$(PYTHON) scripts/distribute.py dist dist

demo: all
	@build/hoodlet demo demo

test: package unit-test
	@$(INSTALL) peers
	$(PYTEST) $(PYTEST_FLAGS)

soak: package unit-test fuzzers race-test
	@$(BUILD) build --target simulate
	MODEL_SEEDS=100,50 build/sanitize/tests/unit/test_model
	$(PYTEST) -m soak $(PYTEST_FLAGS)

# Most libraries are not built with ThreadSanitizer, which would take their own locks for races.
race-test: export TSAN_OPTIONS := halt_on_error=1 ignore_noninstrumented_modules=1 suppressions=$(CURDIR)/tests/races.supp
race-test:
	@$(INSTALL) build peers
	@$(CONFIGURE) -B build/threads -DCMAKE_BUILD_TYPE=Debug -DHOODLET_SANITIZE_THREADS=ON
	@$(BUILD) build/threads --target hoodlet $(THREADED_UNIT_TESTS)
	for test in $(THREADED_UNIT_TESTS); do build/threads/tests/unit/$$test || exit; done
	HOODLET=build/threads/hoodlet $(PYTEST) $(THREADED_TESTS:%=tests/e2e/test_%.py) \
	    -k 'not stay_within_one_limit' # The sanitizer's shadow memory counts as resident.

unit-test:
	@$(INSTALL) build
	@$(CONFIGURE) -B build/sanitize -DCMAKE_BUILD_TYPE=Debug -DHOODLET_SANITIZE=ON
	@$(BUILD) build/sanitize --target unit_tests
	@$(WITH_TOOLCHAIN) ctest --test-dir build/sanitize --output-on-failure --no-tests=error --parallel $$(nproc)

fuzzers:
	@$(INSTALL) build clang
	@$(CONFIGURE) -B build/fuzz -DCMAKE_BUILD_TYPE=Debug -DHOODLET_SANITIZE=ON -DCMAKE_C_COMPILER=$(CLANG) \
		-DCMAKE_CXX_COMPILER=$(CLANG)++ -DCMAKE_C_FLAGS="$(FUZZ_FLAGS)" -DCMAKE_CXX_FLAGS="$(FUZZ_FLAGS)"
	@$(BUILD) build/fuzz --target fuzz_guided

lint: configure
	@$(INSTALL) tools
	@$(VENV)/python scripts/lint.py $(FILES)

format:
	@$(INSTALL) tools
	@$(VENV)/python scripts/lint.py --fix $(FILES)

docs: configure
	@$(BUILD) build --target option_docs
	@build/option_docs > docs/options.md

bench: package
	@$(BUILD) build --target bench_consume
	@$(INSTALL) peers
	@PYTHONPATH=python:tests $(VENV)/python -m bench $(BENCH_FLAGS)

clean:
	rm -rf build demo dist python/hoodlet/_bundle
