version: "2"
run:
  build-tags: [full, soak, bench]
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, copyloopvar, nolintlint]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
