GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
# The linter's cache holds absolute paths, so checkouts cannot share one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

# The packages whose tests run under the race detector.
CONCURRENT := ^github.com/eddydb/eddy/(sql/schema|storage|subscriptions|scheduler|wire|server|tests/isolation|tests/live|tests/changes|tests/sinks|tests/tasks)(/|$$)

# pg_query_go defines strchrnul unless told that the C library has it, as macOS does from 15.4.
ifeq ($(shell uname -s),Darwin)
export CGO_CFLAGS := $(shell go env CGO_CFLAGS) -DHAVE_STRCHRNUL
endif

# What the full tests run beside Eddy.
DEBIAN_PACKAGES := postgresql psql=postgresql-client pgbouncer \
	python3-psycopg2 python3-psycopg python3-psycopg-pool python3-asyncpg python3-sqlalchemy python3-alembic python3-django python3-flake8 \
	javac=default-jdk-headless libpostgresql-jdbc-java libhikaricp-java libslf4j-java node=nodejs npm=npm chromium \
	ruby ruby-activerecord ruby-pg rubocop postgresql-15-pgtap \
	mypy cargo=cargo cargo-clippy=rust-clippy rustfmt=rustfmt librust-tokio-postgres-dev
JS_MODULES := clients/js/node_modules/.package-lock.json
NODE_MODULES := tests/drivers/node/node_modules/.package-lock.json $(JS_MODULES)
NODE_BIN := tests/drivers/node/node_modules/.bin

.PHONY: run demo tracker bundle build dist test test-race test-full test-tools record bench linter lint lint-drivers lint-clients

run: build
	bin/eddy serve

demo: build
	@bin/eddy demo

tracker: build $(JS_MODULES)
	@node clients/js/example/start.js

# clients/js/eddy.js is committed, so that building the server needs no Node.
bundle: $(JS_MODULES)
	cd clients/js && npm run --silent bundle -- --outfile=eddy.js

build:
	go build -o bin/eddy ./cmd/eddy

dist:
	cmd/eddy/dist.sh

test:
	go test ./...

# These tests do one thing at a time, to hundreds of stores, to much data or with many queries, so the race detector would only slow them.
MANY_STORES := DamageIsRefusedOrHarmless|Damaged(Log|Snapshot)IsRefused|(Shortcuts|Transactions)AgreeWithAMap|ScansSkipOnlyWhatIsEmpty
MUCH_DATA := .*LargerThan(TheBudget|Memory)|.*CannotSpillFailsAlone|KeysThatAwaitTheirCheck|ReadersThatStayAway
MANY_QUERIES := RandomQueriesAgree|CollatedQueriesAgree|KeysOfEveryType|PositionsKeepTheOrder
SEQUENTIAL := ^Test($(MANY_STORES)|$(MUCH_DATA)|$(MANY_QUERIES))

# The longest goes first, so that no core waits for it.
test-race:
	go test -race -skip '$(SEQUENTIAL)' ./tests/live $$(go list ./... | grep -E '$(CONCURRENT)')

# The folders of tests to which the tag "full" adds nothing, and the one that has a command of its own.
NOT_FULL := /tests/(bench|changes|durability|extension|formats|indexes|live|sinks|soak|tasks|differential)$$
# The folders to which it adds little, so that only the files which it changes are run again.
PARTLY_FULL := sql web program
CHANGED_BY_FULL = $(shell grep -lE '^//go:build full|OnEachServer' $(PARTLY_FULL:%=tests/%/*_test.go))
STATEMENTS := 100000
COMMITS := 20000
test-full: test-tools
	go test -tags full $$(go list -tags full ./tests/... | grep -Ev -e '$(NOT_FULL)' $(PARTLY_FULL:%=-e '/tests/%$$'))
	go test -tags full $(PARTLY_FULL:%=./tests/%) -run "^($$(grep -hoP '^func \KTest\w+' $(CHANGED_BY_FULL) | paste -sd'|'))$$"
	go test ./tests/live -run TestRandomQueries -commits $(COMMITS)
	go test -tags full -timeout 30m ./tests/differential -statements $(STATEMENTS)

test-tools:
	tests/install-packages $(DEBIAN_PACKAGES)
	@$(MAKE) -s $(NODE_MODULES)

$(NODE_MODULES): %/node_modules/.package-lock.json: %/package-lock.json
	cd $(<D) && npm ci --ignore-scripts

# Rewrites the SQL scripts' expected output from real PostgreSQL.
record:
	go test -tags full ./tests/sql -run TestRecordings -rewrite

# For one workload: make bench BENCH='-workload drain'
bench: build
	go run ./tests/bench $(BENCH)

linter: $(GOLANGCI_LINT)

lint: linter
	@unformatted=$$(gofmt -l $$(find . -name node_modules -prune -o -name '*.go' -print)) && test -z "$$unformatted" || { echo "gofmt is needed: $$unformatted"; exit 1; }
	$(GOLANGCI_LINT) run

lint-drivers: linter test-tools
	cd tests/drivers/go && "$(CURDIR)/$(GOLANGCI_LINT)" run
	cd tests/drivers/python && /usr/bin/python3 -m flake8
	cd tests/drivers/ruby && rubocop --cache false
	$(NODE_BIN)/eslint --config tests/drivers/node/eslint.config.js --max-warnings 0 tests/drivers/node clients/js wire/web/console
	$(NODE_BIN)/tsc --project tests/drivers/node
	$(NODE_BIN)/tsc --project clients/js/example
	cd clients/js && npm run --silent bundle | cmp - eddy.js || { echo "make bundle is needed"; exit 1; }
	javac -Xlint:all,-path -Werror -cp /usr/share/java/HikariCP.jar -d bin/classes tests/drivers/java/*.java

lint-clients: linter test-tools
	cd clients/go && "$(CURDIR)/$(GOLANGCI_LINT)" run
	cd clients/python && /usr/bin/python3 -m flake8 && /usr/bin/python3 -m mypy --strict --cache-dir /dev/null eddy examples
	cd clients/rust && cargo fmt --check && cargo clippy --offline --all-targets -- --deny warnings

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
