# Reviewed result of `dotpack survey rule`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: rule
template:
  shape: file
  body: required
total: 12
fields:
  # globs, paths and applyTo are three hosts' names for the files that a rule applies to.
  - name: description
    type: string
    required: false
    appears_in: 8/12
    owners: 5
    description: What it is about. Some hosts let the model choose by this.
  - name: globs
    type: [string, list]
    items: string
    required: false
    appears_in: 2/12
    owners: 2
    description: The files that it applies to, as Cursor and Antigravity spell it.
  - name: paths
    type: [string, list]
    items: string
    required: false
    appears_in: 2/12
    owners: 1
    description: The files that it applies to, as Claude Code spells it.
    unlike: [path]
  - name: applyTo
    type: [string, list]
    items: string
    required: false
    appears_in: 5/12
    owners: 3
    description: The files that it applies to, as Copilot spells it.
  - name: alwaysApply
    type: boolean
    required: false
    appears_in: 4/12
    owners: 4
    description: With true, it always applies.
excluded:
  - name: excludeAgent
    reason: below-floor
    appears_in: 1/12
    owners: 1
    description: The Copilot agent that does not get it.
  - name: tags
    reason: below-floor
    appears_in: 0/12
    type: list
    items: string
    severity: warning
    description: Words to find it by.
    unlike: [tag]
  - name: scopes
    reason: below-floor
    appears_in: 0/12
    type: list
    items: string
    severity: warning
    description: The scopes that its author meant it for. It is information, and limits nothing.
    unlike: [scope]
  - name: createdAt
    reason: below-floor
    appears_in: 0/12
    type: string
    severity: warning
    description: When it was first written, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [created, created_at, created-at]
  - name: updatedAt
    reason: below-floor
    appears_in: 0/12
    type: string
    severity: warning
    description: When it last changed, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [updated, updated_at, updated-at]
