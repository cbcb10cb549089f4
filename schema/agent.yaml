# Reviewed result of `dotpack survey agent`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: agent
template:
  shape: file
  body: required
total: 8
fields:
  - name: name
    type: string
    required: true
    appears_in: 8/8
    owners: 4
    description: Its name.
    max_length: 64
  - name: description
    type: string
    required: true
    appears_in: 8/8
    owners: 4
    description: What it does and when to hand work to it.
  - name: model
    type: string
    required: false
    appears_in: 8/8
    owners: 4
    override:
      decision: optional
      reason: Every host lets an agent inherit the session's model, and a model's name does not cross vendors.
      source: adr/0005-agent-schema.md
    description: The model that runs it. Without it, that of the session.
    unlike: [mode, models]
  - name: tools
    # The examples all write a comma string. Gemini CLI takes only a list.
    type: [string, list]
    items: string
    required: false
    appears_in: 5/8
    owners: 2
    description: The only tools that it may use. Without it, all.
    near_misses: [allowed-tools]
excluded:
  # Claude Code
  - name: maxTurns
    reason: adapter-layer
    appears_in: 0/8
    type: number
    description: The most turns that it may take.
    aliases: [max-turns]
    hosts: { claude-code: maxTurns, gemini-cli: max_turns, opencode: steps }
    when_lost: behaviour
  - name: disallowedTools
    reason: adapter-layer
    appears_in: 0/8
    type: [string, list]
    items: string
    description: The tools that it may not use.
  - name: permissionMode
    reason: adapter-layer
    appears_in: 0/8
    type: string
    description: How it asks for permission.
  - name: skills
    reason: adapter-layer
    appears_in: 0/8
    type: [string, list]
    description: The skills that it starts with.
    unlike: [skill]
  - name: mcpServers
    reason: adapter-layer
    appears_in: 0/8
    type: [list, map]
    description: Its own MCP servers.
  - name: hooks
    reason: adapter-layer
    appears_in: 0/8
    type: map
    description: Hooks that run while it is active.
  - name: memory
    reason: adapter-layer
    appears_in: 0/8
    type: string
    description: Where it keeps notes between sessions.
  # Gemini CLI. Its `kind` says where the agent runs, and is not dotpack's kind.
  - name: kind
    reason: adapter-layer
    appears_in: 0/8
    type: string
    description: Where it runs.
  - name: temperature
    reason: adapter-layer
    appears_in: 0/8
    type: number
    description: The model's temperature.
  - name: max_turns
    reason: adapter-layer
    appears_in: 0/8
    type: number
    description: Gemini CLI's key for maxTurns.
  - name: timeout_mins
    reason: adapter-layer
    appears_in: 0/8
    type: number
    description: The most minutes that it may take.
  - name: effort
    reason: adapter-layer
    appears_in: 0/8
    description: How hard the model thinks.
  - name: compatibility
    reason: below-floor
    appears_in: 0/8
    type: string
    severity: warning
    description: What it needs of its environment, such as programs or network access.
    max_length: 500
  - name: metadata
    reason: below-floor
    appears_in: 0/8
    type: map
    values: string
    severity: warning
    description: Further facts for catalogues, as text under keys of your own.
  - name: tags
    reason: below-floor
    appears_in: 0/8
    type: list
    items: string
    severity: warning
    description: Words to find it by.
    unlike: [tag]
  - name: scopes
    reason: below-floor
    appears_in: 0/8
    type: list
    items: string
    severity: warning
    description: The scopes that its author meant it for. It is information, and limits nothing.
    unlike: [scope]
  - name: createdAt
    reason: below-floor
    appears_in: 0/8
    type: string
    severity: warning
    description: When it was first written, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [created, created_at, created-at]
  - name: updatedAt
    reason: below-floor
    appears_in: 0/8
    type: string
    severity: warning
    description: When it last changed, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [updated, updated_at, updated-at]
