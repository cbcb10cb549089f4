# Reviewed result of `dotpack survey skill`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: skill
template:
  shape: folder
  file: SKILL.md
  body: required
total: 10
fields:
  - name: name
    type: string
    required: true
    appears_in: 10/10
    owners: 4
    description: Its name, which is also its folder's.
    max_length: 64
  - name: description
    type: string
    required: true
    appears_in: 10/10
    owners: 4
    description: What it does and when to use it. The model chooses by this.
    max_length: 1024
  - name: license
    type: string
    required: false
    appears_in: 3/10
    owners: 1
    description: The name of its licence, or of a bundled licence file.
excluded:
  - name: keywords
    reason: below-floor
    appears_in: 1/10
    owners: 1
    description: Words to find it by.
    unlike: [keyword]
  - name: metadata
    reason: below-floor
    appears_in: 1/10
    owners: 1
    type: map
    values: string
    description: Further facts for catalogues, as text under keys of your own.
  - name: allowed-tools
    reason: adapter-layer
    appears_in: 0/10
    type: [string, list]
    items: string
    description: The tools that it may use without asking. It restricts nothing.
    aliases: [allowed_tools, allowedTools]
    when_lost: behaviour
    if_ignored: it asks for each tool as usual
  - name: model
    reason: adapter-layer
    appears_in: 0/10
    type: string
    description: The model that runs it.
    unlike: [mode, models]
    when_lost: behaviour
    if_ignored: the session's model is used
    default: inherit
  - name: context
    reason: adapter-layer
    appears_in: 0/10
    type: string
    description: With fork, it runs apart from the main conversation.
    unlike: [contact, content, contexts]
    when_lost: behaviour
    if_ignored: the skill runs in the main conversation
    default: inherit
  - name: agent
    reason: adapter-layer
    appears_in: 0/10
    type: string
    description: The agent that it runs under. To lose one that has fewer tools is a loss of permission.
    unlike: [agents]
    when_lost: behaviour
    if_ignored: the skill runs in the main conversation, with all of its tools
    default: inherit
  - name: argument-hint
    reason: adapter-layer
    appears_in: 0/10
    type: string
    description: What to type after its name, as the host shows it.
    aliases: [argument_hint, argumentHint]
  - name: disable-model-invocation
    reason: adapter-layer
    appears_in: 0/10
    type: boolean
    description: With true, only the user may invoke it.
    aliases: [disable_model_invocation, disableModelInvocation]
  - name: user-invocable
    reason: adapter-layer
    appears_in: 0/10
    type: boolean
    description: With false, only the model may invoke it.
    aliases: [user_invocable, userInvocable, user-invokable]
    when_lost: behaviour
    if_ignored: the user can invoke the skill too
    default: true
  - name: disallowed-tools
    reason: adapter-layer
    appears_in: 0/10
    description: The tools that it may not use.
    when_lost: permission
    if_ignored: the skill can use the tools that it rules out
    default: []
  - name: paths
    reason: adapter-layer
    appears_in: 0/10
    description: It is offered only for files that match these globs.
    unlike: [path]
    when_lost: permission
    if_ignored: the skill is offered whatever files are open
    default: []
  - name: hooks
    reason: adapter-layer
    appears_in: 0/10
    description: Hooks that run while it is active. To lose a guard among them is a loss of permission.
    when_lost: behaviour
    if_ignored: the skill's hooks do not run
  - name: effort
    reason: adapter-layer
    appears_in: 0/10
    description: How hard the model thinks.
    when_lost: behaviour
    if_ignored: the session's effort is used
    default: inherit
  - name: background
    reason: adapter-layer
    appears_in: 0/10
    description: With true, it runs in the background.
    when_lost: behaviour
    if_ignored: the skill runs in the foreground
  - name: arguments
    reason: adapter-layer
    appears_in: 0/10
    description: The names of its arguments.
    when_lost: behaviour
    if_ignored: named arguments are not filled in
  - name: when_to_use
    reason: adapter-layer
    appears_in: 0/10
    description: More on when the model should use it.
    when_lost: behaviour
    if_ignored: only the description tells the model when to use the skill
  - name: shell
    reason: adapter-layer
    appears_in: 0/10
    description: The shell that runs the commands in its body.
    when_lost: behaviour
    if_ignored: the default shell is used
  - name: compatibility
    reason: below-floor
    appears_in: 0/10
    type: string
    severity: warning
    description: What it needs of its environment, such as programs or network access.
    max_length: 500
  - name: tags
    reason: below-floor
    appears_in: 0/10
    type: list
    items: string
    severity: warning
    description: Words to find it by.
    unlike: [tag]
  - name: scopes
    reason: below-floor
    appears_in: 0/10
    type: list
    items: string
    severity: warning
    description: The scopes that its author meant it for. It is information, and limits nothing.
    unlike: [scope]
  - name: createdAt
    reason: below-floor
    appears_in: 0/10
    type: string
    severity: warning
    description: When it was first written, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [created, created_at, created-at]
  - name: updatedAt
    reason: below-floor
    appears_in: 0/10
    type: string
    severity: warning
    description: When it last changed, as an ISO 8601 date such as 2025-03-01 or 2025-03-01T09:30:00Z.
    pattern: '^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-6]\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?$'
    unlike: [updated, updated_at, updated-at]
