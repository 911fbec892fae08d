# `make demo` and `make test` need only Go. Docker is used when it answers.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
DIST ?= dist
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
# Reproducible archives need GNU tar, which is gtar on macOS.
TAR ?= $(shell command -v gtar || echo tar)
LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)
# Without cgo the program is static, and so on Linux its own agent.
GO_BUILD := CGO_ENABLED=0 go build -trimpath -buildvcs=false
LINK_FLAGS := -s -w -X main.version=$(VERSION)
BUILD := $(GO_BUILD) -ldflags "$(LINK_FLAGS)"
SHA256 := $(shell command -v sha256sum || echo shasum -a 256)

# On Linux, tests assemble the sandbox image from this machine's programs and need no registry.
ifeq ($(shell uname -s),Linux)
test selftest race bench steady test-install: export MSP_VERIFY_BASE_IMAGE = host
endif

# These compile as the build does, so that a fresh clone compiles each package once.
test lint vet: export CGO_ENABLED = 0
test lint vet: export GOFLAGS = -trimpath -buildvcs=false

.PHONY: build demo test selftest race test-install lint vet fuzz docs bench steady install dist clean

build:
	$(BUILD) -o bin/msp-verify ./cmd/msp-verify

demo: build
	bin/msp-verify demo

# Many tests wait for other processes, so more packages run at once than there are cores. `make vet` does the vetting.
test: build
	MSP_VERIFY_TEST_LONG=$(LONG) go test -vet=off -p 3 -timeout 40m ./...
	bin/msp-verify check selftest
	@bin/msp-verify doctor --runtime docker --repo / >/dev/null 2>&1 || \
		printf '\n*** NO CONTAINER ENGINE: every test of the Docker runtime was SKIPPED. `msp-verify doctor --runtime docker` says why. ***\n'

# What a connector does to its host is watched in another way natively, so those cases run under both runtimes.
selftest: build
	bin/msp-verify selftest
	bin/msp-verify selftest --runtime native --features hostile-arguments,conduct,tool-integrity

# The slow tests run under the race detector only where their own process does the work of many.
race: export GORACE = atexit_sleep_ms=0
race:
	go test -race -vet=off -p 3 -short ./...
	go test -race -vet=off -p 3 ./runner/internal/agent ./runner/internal/build ./runner/internal/verify ./cmd/msp-verify/internal/mcpcmd

test-install:
	.ci/test-install

lint: $(LINT)
	$(LINT) run ./...

$(LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

vet:
	go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...

# Go fuzzes one target at a time. FUZZ picks packages; an input that fails is kept in their testdata/fuzz.
fuzz:
	@set -e; for dir in $$(go list -f '{{.Dir}}' $(or $(FUZZ),./...)); do \
		grep -qs '^func Fuzz' "$$dir"/*_test.go || continue; \
		targets=$$(go test -list '^Fuzz' "$$dir"); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$target in $$dir"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(or $(FUZZTIME),10s) -fuzzminimizetime 20x "$$dir"; \
		done; \
	done

docs:
	go test ./cmd/msp-verify -run TestCommandReferenceIsCurrent -update
	go test ./internal/features -run TestFeatureReferenceIsCurrent -update

# CHECKOUT names a checkout of generated connectors, and SPECS a folder of OpenAPI files; see docs/performance.md.
bench:
	MSP_VERIFY_BENCH_CHECKOUT="$(abspath $(CHECKOUT))" go test -run '^$$' -bench . -skip Steady -benchtime 1x -timeout 3h ./runner/internal/bench
	MSP_VERIFY_BENCH_SPECS="$(abspath $(SPECS))" go test -run '^$$' -bench BenchmarkSpecs -benchtime 1x ./vendorsim
	go test -run '^$$' -bench 'BenchmarkGate|BenchmarkVerdictScaling' -p 1 -timeout 1h ./cmd/msp-verify/internal/checkcmd ./evidence/tasks/...

steady:
	MSP_VERIFY_BENCH_CHECKOUT="$(abspath $(CHECKOUT))" go test -run '^$$' -bench Steady -benchtime 1x -timeout 3h ./runner/internal/bench
	MSP_VERIFY_TEST_KILLS=200 go test -run TestManyKills -count 1 -v -timeout 1h ./runner/internal/e2e

install:
	$(BUILD) -o "$(DESTDIR)$(PREFIX)/bin/msp-verify" ./cmd/msp-verify

# An archive carries each agent that its program cannot be itself, and the program knows them by their hashes.
dist:
	mkdir -p "$(DIST)" && rm -f "$(DIST)"/msp-verify-*.tar.gz
	set -e; for platform in $(PLATFORMS); do \
		name=msp-verify-$(VERSION)-$$platform; \
		agents=; \
		for target in linux-amd64 linux-arm64 $${platform##linux-*}; do \
			case $$platform in linux-*) [ $$target != $$platform ] || continue;; esac; \
			agent="$(DIST)/$$name/msp-verify-agent-$$target"; \
			GOOS=$${target%-*} GOARCH=$${target#*-} $(GO_BUILD) -ldflags "-s -w" -o "$$agent" ./cmd/msp-verify-agent; \
			agents=$$agents$${agents:+,}$$target:$$($(SHA256) <"$$agent" | cut -c1-64); \
		done; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(GO_BUILD) -ldflags "$(LINK_FLAGS) -X msp-verify/runner/internal/build.releasedAgents=$$agents" \
			-o "$(DIST)/$$name/msp-verify" ./cmd/msp-verify; \
		cp LICENSE NOTICE README.md "$(DIST)/$$name"; \
		$(TAR) --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --format=ustar -C "$(DIST)" -cf "$(DIST)/$$name.tar" $$name; \
		gzip -9nf "$(DIST)/$$name.tar"; \
		rm -r "$(DIST)/$$name"; \
	done
	cd "$(DIST)" && $(SHA256) msp-verify-*.tar.gz >SHA256SUMS

clean:
	rm -rf bin dist
