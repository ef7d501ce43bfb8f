# Each target works alone on a fresh clone: it installs what it needs, and leaves no service running.
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin

SECKILL := node dist/cli/main.js
install = sh scripts/install-programs.sh $(1)

.PHONY: demo test bench soak test-docker build lint

demo: build
	@$(call install,redis nginx)
	@$(SECKILL) compare --scenario rush,sold-out-tail,slow-holder --out out

test: build lint
	@$(call install,redis nginx wrk postgres zookeeper chromium ps)
	@node scripts/run-tests.js test,docker

bench: build
	@$(call install,redis nginx wrk postgres zookeeper)
	@$(SECKILL) bench --out out

soak: build
	@$(call install,redis nginx wrk postgres zookeeper)
	@node scripts/run-tests.js soak

test-docker: build
	@$(call install,redis nginx)
	@node scripts/run-tests.js docker

# The build is also the strict type check.
build: node_modules/.package-lock.json
	@npm run --silent build

lint: build
	@npm run --silent lint

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
