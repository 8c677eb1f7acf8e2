version: "2"

run:
  build-tags: [full]

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - gochecknoinits
    - lll
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    lll:
      line-length: 140
      tab-width: 4
    errcheck:
      exclude-functions:
        # It has already checked the error that it returns.
        - (*github.com/eddydb/eddy/tests/harness.Conn).ExpectError
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
