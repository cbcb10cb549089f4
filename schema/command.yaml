# Reviewed result of `dotpack survey command`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: command
template:
  shape: file
  body: required
total: 13
fields:
  - name: description
    type: string
    required: false
    appears_in: 10/13
    owners: 5
    description: What it does, as the list of commands shows it.
excluded:
  - name: prompt
    reason: override
    override:
      decision: excluded
      reason: It holds the body of a TOML command, and the template already requires a body.
      source: adr/0006-command-schema.md
    appears_in: 3/13
    owners: 3
    description: The body of a TOML command.
  - name: argument-hint
    reason: adapter-layer
    type: string
    appears_in: 3/13
    owners: 2
    description: What to type after its name, as the host shows it.
    aliases: [argument_hint, argumentHint]
  - name: allowed-tools
    reason: adapter-layer
    type: [string, list]
    items: string
    appears_in: 3/13
    owners: 3
    description: The tools that it may use without asking. It restricts nothing.
    aliases: [allowed_tools, allowedTools]
    when_lost: behaviour
  - name: model
    reason: adapter-layer
    type: [string, list]
    appears_in: 2/13
    owners: 2
    description: The model that runs it.
    unlike: [mode, models]
  - name: mode
    reason: adapter-layer
    appears_in: 1/13
    owners: 1
    description: The editor's chat mode that runs it.
  - name: agent
    reason: adapter-layer
    type: string
    appears_in: 0/13
    description: The agent that it runs under.
    unlike: [agents]
  - name: disable-model-invocation
    reason: adapter-layer
    type: boolean
    appears_in: 2/13
    owners: 1
    description: With true, only the user may invoke it.
    aliases: [disable_model_invocation, disableModelInvocation]
  - name: context
    reason: adapter-layer
    appears_in: 0/13
    description: With fork, it runs apart from the main conversation.
    unlike: [contact, content, contexts]
  - name: paths
    reason: adapter-layer
    appears_in: 0/13
    description: It is offered only for files that match these globs.
    unlike: [path]
  - name: tags
    reason: below-floor
    appears_in: 0/13
    type: list
    items: string
    severity: warning
    description: Words to find it by.
    unlike: [tag]
  - name: scopes
    reason: below-floor
    appears_in: 0/13
    type: list
    items: string
    severity: warning
    description: The scopes that its author meant it for. It is information, and limits nothing.
    unlike: [scope]
  - name: createdAt
    reason: below-floor
    appears_in: 0/13
    type: string
    severity: warning
    description: When it was first written, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [created, created_at, created-at]
  - name: updatedAt
    reason: below-floor
    appears_in: 0/13
    type: string
    severity: warning
    description: When it last changed, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [updated, updated_at, updated-at]
