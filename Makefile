# make demo | test | bench | dist | dist-test | install PREFIX=...    Each sets up what it needs.
PREFIX ?= /usr/local
PYTHON ?= python3
JOBS ?= $(shell nproc)
# Further flags of nvcc for libcuseal in build/.
KERNEL_FLAGS ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export CUSEAL_DIR := $(CURDIR)/build
export CARGO_TARGET_DIR := $(CURDIR)/build/cargo
# The tools are installed with no bytecode, so that only the modules that are used get compiled.
unexport PYTHONDONTWRITEBYTECODE

# One architecture and its PTX, which keeps these builds short: this GPU's, or else the oldest.
ARCHITECTURES := $(or $(CUDAARCHS),$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader \
  2>/dev/null | grep -E '^[0-9]+\.[0-9]$$' | sort -n | head -n 1 | tr -d .),75)
configure = cmake -S . -G Ninja --log-level=WARNING -B $(1)
with_nvcc = -DCMAKE_CUDA_COMPILER="$$(scripts/setup.sh nvcc)"
toolchain = CUDACXX="$$(scripts/setup.sh nvcc)" CUDAARCHS="$(ARCHITECTURES)"
# Or each crate would build that program again.
cargo_toolchain = $(toolchain) CUSEAL_BINDINGS_PROGRAM="$(CUSEAL_DIR)/cuseal_bindings.dir/cuseal_bindings"
side_by_side = $(MAKE) -j 2 --no-print-directory SIDE_BY_SIDE=1

.PHONY: demo test bench dist dist-test install library package bench-programs
.PHONY: examples demo-rust demo-python
.PHONY: lint baseline format clean
.PHONY: test-c test-sanitizers test-rust test-python test-gpu-sanitizer test-cufft setup setup-test

# Two steps at a time keep the cores busy while one downloads, links or waits. This order keeps
# apart those that share pip or the GPU.
ifdef SIDE_BY_SIDE
unexport MAKEFLAGS MFLAGS
package: | $(if $(filter test-%,$(MAKECMDGOALS)),setup-test)
test-rust: | test-c
test-python: | test-rust
test-sanitizers: | examples
lint: | test-sanitizers
else
.NOTPARALLEL:
endif

demo:
	@$(side_by_side) demo-python demo-rust
	@echo; cuseal devices; echo
	@env -i build/cargo/release/example-safe
	@env -i build/cargo/release/example-bare
	@python examples/python/nonces.py
	@python examples/python/with_ctypes.py build/libcuseal.so
	@env -i build/plugin_host build/libcuseal.so
	@env -i build/cargo/release/example-swiglu
	@python examples/own-kernels/call.py build/libswiglu.so

test:
	@$(side_by_side) --output-sync=line test-c test-rust test-python test-sanitizers lint

bench: bench-programs
	build/bench/bench_plot
	cd build && python ../bench/plot_files.py
	python bench/startup.py
	python bench/arrays.py build/libpeers.so
	-python bench/sweep.py
	python bench/sweep_cpu.py
	python bench/fft.py --csv build/fft.csv
	python bench/interleave.py
	build/cargo/release/bench-calls
	$(toolchain) python bench/sealing.py
	$(toolchain) python bench/plain.py
	$(toolchain) python bench/extensions.py
	$(toolchain) python bench/diagnosing.py

dist: setup-test
	@scripts/setup.sh dist
	scripts/dist.sh

dist-test: dist examples
	scripts/languages.sh
	pytest -q -m dist
	scripts/sanitize.sh address,undefined cpu-only
	scripts/sanitize.sh thread cpu-only
	$(toolchain) scripts/tidy.sh .

# Unlike the build above, this one serves every GPU, unless CUDAARCHS narrows it.
install: setup
	$(call configure,build/release) $(with_nvcc) -UCMAKE_CUDA_ARCHITECTURES -U_CUSEAL_CUDAARCHS
	cmake --build build/release -j $(JOBS)
	cmake --install build/release --prefix "$(PREFIX)"

setup:
	@PYTHON="$(PYTHON)" scripts/setup.sh build
	@scripts/setup.sh nvcc >/dev/null

setup-test: setup
	@scripts/setup.sh test

library: setup
	@$(call configure,build) $(with_nvcc) -DCMAKE_CUDA_ARCHITECTURES="$(ARCHITECTURES)" \
	  -DCMAKE_CUDA_FLAGS_RELEASE="$(strip -O3 -DNDEBUG $(KERNEL_FLAGS))" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	cmake --build build -j $(JOBS) --target cuseal cuseal_twin cuseal_bindings

package: library
	pip install -q --no-build-isolation -Cbuild-dir=build/python -Ccmake.define.CUSEAL_DIR="$(CUSEAL_DIR)" .

demo-python: package
	$(toolchain) cuseal build examples/own-kernels/swiglu.cu --no-rdc -o build/libswiglu.so --build-dir build/swiglu

demo-rust: package
	@scripts/setup.sh rust
	$(cargo_toolchain) cargo build -q --release -p example-safe -p example-bare -p example-swiglu
	$(CC) -std=c99 -O2 -Icapi/include -Ikit/include examples/plugin/host.c -o build/plugin_host -ldl

examples: demo-python demo-rust
	$(cargo_toolchain) cargo build -q --release -p example-neighbours
	$(toolchain) cuseal build examples/neighbours/neighbours.cu --no-rdc -o build/libneighbours.so --build-dir build/neighbours
	cuseal bindings build/libneighbours.so --lang c -o build/neighbours/neighbours.h
	$(CC) -std=c99 -Ikit/include -Ibuild/neighbours examples/neighbours/main.c -o build/neighbours/main \
	  -Lbuild -lneighbours -Wl,-rpath,'$$ORIGIN/..'

bench-programs: setup-test package
	@scripts/setup.sh bench
	cmake -B build --log-level=WARNING -DCUSEAL_TESTS=ON
	cmake --build build --target bench_plot
	$(toolchain) cuseal build bench/peers.cu --no-rdc -o build/libpeers.so --build-dir build/peers
	cargo build -q --release -p bench-calls

test-c: setup-test library
	cmake -B build --log-level=WARNING -DCUSEAL_TESTS=ON
	cmake --build build -j $(JOBS)
	ctest --test-dir build -j $(JOBS) --output-on-failure

test-rust: setup-test library
	$(toolchain) cargo test -q --workspace --exclude example-swiglu --exclude example-neighbours

# Those that need the GPU to themselves come first, while the sanitizers can use the other cores.
test-python: setup-test package examples
	pytest -q -m alone
	pytest -q -n $(JOBS) --maxprocesses 4 --dist loadgroup -m 'not cufft and not dist and not alone'

# CUFFT_DIR may name a folder with the static cuFFT in its include and lib.
test-cufft: setup-test package
	pytest -q -m cufft

test-sanitizers: setup-test
	scripts/sanitize.sh address,undefined
	scripts/sanitize.sh thread

test-gpu-sanitizer: test-c
	scripts/sanitize.sh gpu

lint: setup-test examples
	$(cargo_toolchain) scripts/lint.sh

# Records this release's public names. The tests must pass first.
baseline: setup-test package
	pytest -q tests/abi
	cd tests && python -m support.surface

format: setup-test
	scripts/lint.sh --fix

clean:
	rm -rf build dist .venv
