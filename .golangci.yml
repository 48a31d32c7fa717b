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
          files: ["**/internal/logs/**", "!$test"]
          allow: [nightjar/internal/logs]
          deny:
            - pkg: nightjar/
              desc: the log engine imports nothing else of ours
        log-flow:
          files: ["**/internal/logs/unpack/**", "**/internal/logs/format/**", "**/internal/logs/export/**", "**/internal/logs/assemble/**", "!$test"]
          deny:
            - pkg: nightjar/internal/logs$
              desc: a log flows one way, from bytes to events to findings
            - pkg: nightjar/internal/logs/diagnose
              desc: a log flows one way, from bytes to events to findings
            - pkg: nightjar/internal/logs/query
              desc: a log flows one way, from bytes to events to findings
        config:
          list-mode: lax
          files: ["**/internal/config/**"]
          allow: [nightjar/agent$]
          deny:
            - pkg: nightjar/
              desc: settings know no feature
        app:
          files: ["$all", "!**/cmd/**"]
          deny:
            - pkg: nightjar/internal/app
              desc: app assembles the rest, and only the command uses it
        bot:
          files: ["$all", "!**/bot/**", "!**/internal/app/**"]
          deny:
            - pkg: nightjar/bot
              desc: a feature reaches a chat through feature.Chats
        adapters:
          files: ["$all", "!$test", "!**/internal/app/**", "!**/internal/devtools/**"]
          deny:
            - pkg: nightjar/storage/diskstore
              desc: only app knows a concrete adapter
            - pkg: nightjar/storage/miniostore
              desc: only app knows a concrete adapter
            - pkg: nightjar/storage/redisstore
              desc: only app knows a concrete adapter
            - pkg: nightjar/storage/sqlitestore
              desc: only app knows a concrete adapter
            - pkg: nightjar/agent/openai
              desc: only app knows a concrete adapter
        fakes:
          files: ["$all", "!$test", "!**/internal/testkit/**", "!**/internal/devtools/**"]
          deny:
            - pkg: nightjar/internal/testkit
              desc: the product ships no fake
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
          files: ["$all", "!**/internal/connect/mcp/**", "!**/internal/testkit/mcpserver/**"]
          deny:
            - pkg: github.com/modelcontextprotocol/go-sdk
              desc: only internal/connect/mcp speaks to MCP servers
        sqlite:
          files: ["$all", "!**/storage/sqlitestore/**", "!**/internal/logs/sqlbox/**"]
          deny:
            - pkg: modernc.org/sqlite
              desc: only storage/sqlitestore and internal/logs/sqlbox speak to SQLite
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
