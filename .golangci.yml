version: "2"

run:
  build-tags: [full]

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # It has already checked the error that it returns.
        - (*github.com/eddydb/eddy/tests/harness.Conn).ExpectError
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
