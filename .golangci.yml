version: "2"
linters:
  enable: [errorlint, exhaustive, gochecknoglobals, gocritic, misspell, revive, unconvert, unparam]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    misspell:
      ignore-rules: [analyse, colour]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
