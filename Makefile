GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# The packages whose tests run under the race detector.
CONCURRENT := ^github.com/eddydb/eddy/(sql/schema|storage|subscriptions|scheduler|wire|server|tests/isolation|tests/live|tests/changes|tests/sinks|tests/tasks)(/|$$)

# pg_query_go defines strchrnul unless told that the C library has it, as macOS does from 15.4.
ifeq ($(shell uname -s),Darwin)
export CGO_CFLAGS := $(shell go env CGO_CFLAGS) -DHAVE_STRCHRNUL
endif

.PHONY: run build test test-full record bench lint

run: build
	bin/eddy serve

build:
	go build -o bin/eddy ./cmd/eddy

test:
	go test $$(go list ./... | grep -Ev '$(CONCURRENT)')
	go test -race $$(go list ./... | grep -E '$(CONCURRENT)')

# Also needs psql and the PostgreSQL server, which the tests start themselves.
STATEMENTS := 100000
test-full:
	go test -tags full $$(go list -tags full ./tests/... | grep -v /differential)
	go test ./tests/live -run TestRandomQueries -commits 10000
	go test -tags full -timeout 30m ./tests/differential -statements $(STATEMENTS)

# Rewrites the SQL scripts' expected output from real PostgreSQL.
record:
	go test -tags full ./tests/sql -run TestRecordings -rewrite

# For one workload: make bench BENCH='-workload drain'
bench: build
	go run ./tests/bench $(BENCH)

lint: $(GOLANGCI_LINT)
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt is needed: $$unformatted"; exit 1; }
	go vet -tags full ./...
	$(GOLANGCI_LINT) run

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
