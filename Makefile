# Each target installs what it lacks, and builds what it needs.

# The Go that scripts/sandbox-tools.sh has chosen comes first.
export PATH := $(CURDIR)/build/tools:$(PATH)

.PHONY: demo image push test conformance build controller release sandbox moto traefik lint format generate sanitize simulate mutants bench clean
.NOTPARALLEL:

# With IMAGE, the controller and the proxy run from the image that `make image` has built under that name.
demo: $(if $(IMAGE),,controller) sandbox $(if $(EC2),moto)
	@$(if $(IMAGE),scripts/image.sh unpack '$(IMAGE)' build/image)
	@build/sandbox demo --fallback $(if $(ONCE),--once) $(if $(EC2),--ec2) $(if $(IMAGE),--image build/image)

image:
	@scripts/image.sh build '$(or $(IMAGE),localhost/troupe)'

push:
	@scripts/image.sh push '$(or $(IMAGE),$(error Name the image in full: make push IMAGE=REGISTRY/troupe:TAG))'

test: build
	@scripts/packages.sh test
	@echo "==> Running the unit and actor tests"
	@ctest --preset default --parallel 2
	@echo "==> Running the sandbox's tests, the end-to-end tests and the conformance suite"
	@scripts/go-test.sh

conformance: controller sandbox
	@echo "==> Running the Gateway API's conformance suite; its reports go to build/conformance/"
	@cd test && env go test -count=1 -p 1 -timeout 30m ./e2e/conformance/... $(if $(EVERYTHING),-everything)

build: controller sandbox moto traefik
	@echo "==> Building the tests"
	@cmake --build --preset default -j $$(nproc)

controller: build/build.ninja
	@echo "==> Building the controller (some minutes, the first time)"
	@cmake --build --preset default --target troupe -j $$(nproc)

sandbox:
	@scripts/sandbox-tools.sh build/tools
	@echo "==> Building the sandbox"
	@cd test && env go build -ldflags=-w -o ../build/ ./sandbox sigs.k8s.io/gateway-api-conformance-images/echo-basic
	@cd test/previous && env go mod download sigs.k8s.io/gateway-api

moto:
	@scripts/sandbox-tools.sh build/tools moto

traefik:
	@scripts/sandbox-tools.sh build/tools traefik

# The packages come first, since they may upgrade a header that clang-tidy needs precompiled.
lint:
	@scripts/packages.sh lint
	@scripts/sandbox-tools.sh build/tools lint
	@$(MAKE) --no-print-directory build
	@scripts/lint.sh

format:
	@scripts/packages.sh lint
	@scripts/lint.sh --fix

generate: build/build.ninja
	@cmake --build --preset default --target troupe config-schema -j $$(nproc)
	@scripts/generate.sh build

sanitize:
	@scripts/packages.sh build
	@scripts/packages.sh sanitize
	@scripts/sandbox-tools.sh build/tools
	@cmake --fresh --preset sanitize --log-level=WARNING
	@cmake --build --preset sanitize -j $$(nproc)
	@ctest --preset sanitize --parallel 2

SEEDS ?= 10000
FIRST_SEED ?= 1
simulate: build/build.ninja
	@cmake --build --preset default --target actors_tests -j $$(nproc)
	@scripts/simulate.sh $(FIRST_SEED) $(SEEDS)

mutants: build/build.ninja
	@scripts/mutants.sh

release: build-release/build.ninja
	@echo "==> Building the optimised controller (some minutes, the first time)"
	@cmake --build --preset release --target troupe -j $$(nproc)

# TROUPE names a program to measure in place of the release build. PEER, PEER_NAME and PEER_MANIFESTS
# reach the benchmarks through the environment: see docs/performance.md.
bench: $(if $(TROUPE),,release) sandbox moto traefik
	@cd test && env go run ./bench $(if $(TROUPE),-troupe '$(abspath $(TROUPE))') $(ARGS)

build-release/build.ninja: CMakePresets.json scripts/packages.sh
	@scripts/packages.sh build
	@cmake --fresh --preset release --log-level=WARNING

build/build.ninja: CMakePresets.json scripts/packages.sh
	@scripts/packages.sh build
	@cmake --fresh --preset default --log-level=WARNING

clean:
	rm -rf build build-release build-sanitize
