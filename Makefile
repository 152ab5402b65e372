PYTHON ?= python3
BIN := .venv/bin
VSCODE := clients/vscode
UV := $(CURDIR)/.tools/uv/bin/uv
CONDA_CREATE := $(UV) run --quiet --script tools/create_conda_environment.py
UV_INSTALL := $(UV) pip install --quiet --compile-bytecode --constraints constraints.txt --editable .
PACKAGE_FILES := pyproject.toml hatch_build.py constraints.txt
OTHER_SERVERS := .tools/clangd/.installed .tools/basedpyright/.installed
export PATH := $(CURDIR)/.tools/nvim/bin:$(PATH):$(CURDIR)/.tools/clangd/bin:$(CURDIR)/.tools/basedpyright/bin

.PHONY: demo vsix vsix-all test test-server test-vscode screenshots lint constraints chromium

# Exit status 1 means that errors were found, as expected in the samples.
demo: .tools/demo/.installed
	.tools/demo/bin/unstuck check samples; test $$? -eq 1

# dist/unstuck.vsix for this platform, or dist/unstuck-TARGET.vsix for all six.
vsix-all: PACKAGE_FLAGS := --all
vsix vsix-all: $(VSCODE)/node_modules/.installed | $(UV)
	cd $(VSCODE) && UV="$(UV)" npm run --silent package -- $(PACKAGE_FLAGS)

test: lint test-server test-vscode

test-server: .venv/.installed .tools/nvim/.installed $(OTHER_SERVERS)
	$(BIN)/pytest

test-vscode: $(OTHER_SERVERS)
test-vscode screenshots: .venv/.installed vsix .tools/code-server/.installed chromium
	cd $(VSCODE) && PATH="$(abspath $(BIN)):$$PATH" npm run --silent $(@:-vscode=)

lint: .venv/.installed $(VSCODE)/node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd $(VSCODE) && npm run --silent lint

# Pins every library to its latest release. Unlike uv.lock, this file names no registry.
constraints: | $(UV)
	$(UV) pip compile --quiet --upgrade --universal --no-annotate --no-header \
		pyproject.toml --group dev --output-file constraints.txt

chromium:
	@if [ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || command -v chromium-browser >/dev/null; \
	then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; \
	then :; \
	else echo "The VS Code tests need Chromium: put chromium on PATH, or set CHROMIUM to its path." >&2; exit 1; \
	fi

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet --constraint constraints.txt uv

.tools/demo/.installed: $(PACKAGE_FILES) | $(UV)
	$(UV) venv --quiet --allow-existing $(@D)
	$(UV_INSTALL) --python $(@D)
	touch $@

# PyPI's PyTorch for Linux needs gigabytes of CUDA libraries, so the development environment
# inherits the CPU build from a conda-forge environment.
.venv/.installed: $(PACKAGE_FILES) .tools/pytorch/.installed
	$(UV) venv --quiet --allow-existing --system-site-packages --python .tools/pytorch/bin/python
	$(UV_INSTALL) --python $(@D) --group dev
	touch $@

.tools/pytorch/.installed: SPECS := python=$(shell cat .python-version) pytorch-cpu
.tools/nvim/.installed: SPECS := 'nvim>=0.12'
# clang-22 has the compiler's own headers. Unlike clang, it adds no sysroot to hide the system's.
.tools/clangd/.installed: SPECS := clang-tools=22 clang-22
.tools/code-server/.installed: SPECS := code-server=4.114
.tools/%/.installed: | $(UV)
	$(CONDA_CREATE) "$(abspath $(@D))" $(SPECS)
	touch $@

.tools/basedpyright/.installed: | $(UV)
	UV_TOOL_DIR="$(abspath $(@D))/tools" UV_TOOL_BIN_DIR="$(abspath $(@D))/bin" \
		$(UV) tool install --quiet --force 'basedpyright==1.40.*'
	touch $@

$(VSCODE)/node_modules/.installed: $(VSCODE)/package.json $(VSCODE)/package-lock.json
	@node -e 'process.exit(+(parseInt(process.versions.node) < 26))' 2>/dev/null && command -v npm >/dev/null || \
		{ echo "The VS Code extension is built with Node.js 26 or later and npm; put them on PATH." >&2; exit 1; }
	cd $(VSCODE) && npm ci --no-audit --no-fund
	touch $@
