version: "2"

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - gocritic
    - govet
    - ineffassign
    - misspell
    - nolintlint
    - rowserrcheck
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        core:
          files: ["**/agent/*.go", "**/storage/*.go", "!$test"]
          deny:
            - pkg: nightjar/
              desc: agent and storage own the ports, so they import nothing else of ours
        log-engine:
          list-mode: lax
          files: ["**/internal/logs/**"]
          allow: [nightjar/internal/logs]
          deny:
            - pkg: nightjar/
              desc: the log engine imports nothing else of ours
        telegram:
          files: ["$all", "!**/bot/**"]
          deny:
            - pkg: github.com/go-telegram/bot
              desc: only bot/ speaks to Telegram
        openai:
          files: ["$all", "!**/agent/openai/**"]
          deny:
            - pkg: github.com/sashabaranov/go-openai
              desc: only agent/openai speaks to the model
        redis:
          files: ["$all", "!**/storage/redisstore/**"]
          deny:
            - pkg: github.com/redis/go-redis
              desc: only storage/redisstore speaks to Redis
        minio:
          files: ["$all", "!**/storage/miniostore/**"]
          deny:
            - pkg: github.com/minio/minio-go
              desc: only storage/miniostore speaks to MinIO
        mcp:
          files: ["$all", "!**/internal/connect/mcp/**"]
          deny:
            - pkg: github.com/modelcontextprotocol/go-sdk
              desc: only internal/connect/mcp speaks to MCP servers
        sqlite:
          files: ["$all", "!**/storage/sqlitestore/**"]
          deny:
            - pkg: modernc.org/sqlite
              desc: only storage/sqlitestore speaks to SQLite
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [nightjar]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
