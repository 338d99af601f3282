PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-extras test-oldest test-hosts test-more-hosts test-schedulers test-windows hosts generate bench

demo: .venv/ready
	@$(BIN)/onward demo

# With bytecode, each worker is spared some seconds of compiling the tests and the source.
test: .venv/ready
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The page in a browser, search by meaning, and the real trackers. Needs chromium, and downloads a model.
test-extras: .venv/ready
	$(BIN)/pytest -q -m 'browser or model or ml'

# With each dependency at its lower bound. Downloads a model, as test-extras does.
test-oldest: .oldest/ready
	PYTHONDONTWRITEBYTECODE= .oldest/bin/pytest -q -n auto --dist worksteal
	.oldest/bin/pytest -q -m 'model or ml'

# The real agent hosts against a scripted model. Needs npm.
test-hosts: hosts
	$(ISOLATE) $(BIN)/pytest -q -m host -n 2

# Nine more, which take too long for CI. Needs micromamba.
test-more-hosts: hosts .hosts-more/ready
	$(ISOLATE) $(BIN)/pytest -q -m more_hosts

# A real Slurm and Kaggle's real client, in namespaces with no network but loopback. Needs root, and
# Debian's slurm-wlm, slurmdbd and mariadb-server. Slurm finds no address unless loopback has a second.
test-schedulers: .venv/ready .kaggle-client/ready
	unshare --net --pid --fork --mount-proc --kill-child sh -c \
		'ip link set lo up && ip addr add 127.0.0.2/8 dev lo && $(BIN)/pytest -q -m schedulers'

# The Windows build of Python under Wine. Needs wine and micromamba.
test-windows: .venv/ready .windows/python.exe
	rm -f .windows/wheels/onward-*
	$(BIN)/pip wheel -q --no-deps -w .windows/wheels .
	$(BIN)/pip download -q --platform win_amd64 --python-version 3.11 --only-binary :all: \
		-d .windows/wheels .windows/wheels/onward-*.whl pywin32 colorama
	$(BIN)/pytest -q -m windows

hosts: .venv/ready .hosts/package.json
	rm -rf .hosts/wheels
	$(BIN)/pip wheel -q -c requirements-dev.txt -w .hosts/wheels .

generate: .venv/ready
	$(BIN)/python -m tests.generated

# Those with a minus end in an error when they miss their target for speed. The rest still run.
bench: .venv/ready
	$(BIN)/python -m benchmarks.exam
	$(BIN)/python -m benchmarks.whole
	$(BIN)/python -m benchmarks.recovery
	ONWARD_BIN=$(CURDIR)/$(BIN) $(BIN)/python ../shared/histories/score.py
	$(BIN)/python -m benchmarks.opening
	$(BIN)/python -m benchmarks.notes
	$(BIN)/python -m benchmarks.speed
	-$(BIN)/python -m benchmarks.ledger
	$(BIN)/python -m benchmarks.noise
	-$(BIN)/python -m benchmarks.recall
	$(BIN)/python -m benchmarks.recall --semantic
	$(BIN)/python -m benchmarks.conversations
	$(BIN)/python -m benchmarks.conversations --speed 300 --peers
	$(BIN)/python -m benchmarks.conversations --speed 3000
	$(BIN)/python -m benchmarks.guard
	$(BIN)/python -m benchmarks.large_transcript
	$(BIN)/python -m benchmarks.redaction
	$(BIN)/python -m benchmarks.stress
	$(BIN)/python -m benchmarks.accidents
	$(BIN)/python -m benchmarks.fuzz
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.peers_exam

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements-dev.txt -e .
	touch $@

# Pinned exactly, so that a bound fails if it is no release, or if another package rules it out.
.oldest/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv --clear .oldest
	grep -oE '[a-z][a-z0-9.-]*>=[0-9.]+' pyproject.toml | sed 's/>=/==/' > .oldest/bounds.txt
	.oldest/bin/pip install -q -c .oldest/bounds.txt -e '.[mlflow,optuna,semantic]' \
		$$(grep -E '^(hypothesis|playwright|pytest|pytest-xdist|scikit-learn|skills-ref)==' requirements-dev.txt)
	.oldest/bin/pip install -q --no-deps -c requirements-dev.txt pandas  # which asks for a later dateutil
	touch $@

.hosts-more/ready: tests/live/more/package.json
	mkdir -p .hosts-more
	cp $< .hosts-more/package.json
	micromamba create -y -q -p $(CURDIR)/.hosts-more/node -c conda-forge nodejs=22
	PATH=$(CURDIR)/.hosts-more/node/bin:$$PATH npm install --prefix .hosts-more --no-package-lock --no-audit --no-fund
	for host in mistral-vibe==3.0.2 openhands==1.16.0; do \
		place=$(CURDIR)/.hosts-more/$${host%=*=*}; \
		micromamba create -y -q -p $$place -c conda-forge python=3.12 pip && $$place/bin/pip install -q $$host || exit; \
	done
	touch $@

.kaggle-client/ready:
	$(PYTHON) -m venv .kaggle-client
	.kaggle-client/bin/pip install -q kaggle==2.2.5 six  # which it imports, and does not ask for
	touch $@

.windows/python.exe:
	micromamba create -y -q -p $(CURDIR)/.windows --platform win-64 -c conda-forge python=3.11

.hosts/package.json: tests/live/package.json
	mkdir -p .hosts
	cp $< $@
	npm install --prefix .hosts --no-package-lock --ignore-scripts --no-audit --no-fund || (rm $@; false)
