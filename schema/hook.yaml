# Reviewed result of `dotpack survey hook`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: hook
template:
  shape: entry
  body: none
  one_of: [command, bash, exec, powershell, prompt, url]
total: 46
fields:
  - name: type
    type: string
    required: false
    appears_in: 39/46
    owners: 5
    description: The kind of handler. Without it, a command.
  - name: command
    type: string
    required: false
    appears_in: 39/46
    owners: 5
    description: The shell command that it runs.
  - name: timeout
    type: number
    required: false
    appears_in: 35/46
    owners: 4
    note: Its unit is that of the host that the file is written for.
    description: How long it may take.
  - name: name
    type: string
    required: false
    appears_in: 11/46
    owners: 3
    description: A name for people to read.
  - name: description
    type: string
    required: false
    appears_in: 9/46
    owners: 2
    description: What it is for.
excluded:
  - name: bash
    reason: adapter-layer
    type: string
    appears_in: 7/46
    owners: 3
    description: The command for Bash.
  - name: powershell
    reason: adapter-layer
    type: string
    appears_in: 5/46
    owners: 1
    description: The command for PowerShell.
  - name: commandWindows
    reason: adapter-layer
    type: string
    appears_in: 7/46
    owners: 1
    description: The command on Windows.
  - name: statusMessage
    reason: adapter-layer
    type: string
    appears_in: 12/46
    owners: 2
    description: What the host shows while it runs.
  - name: async
    reason: adapter-layer
    appears_in: 0/46
    description: With true, the host does not wait for it.
  - name: loop_limit
    reason: adapter-layer
    appears_in: 1/46
    owners: 1
    description: How often it may send the agent back to work.
  - name: timeoutSec
    reason: adapter-layer
    type: number
    appears_in: 2/46
    owners: 2
    description: How long it may take, in seconds.
  - name: matcher
    reason: adapter-layer
    type: string
    appears_in: 3/46
    owners: 2
    description: The tools that it runs for.
  - name: cwd
    reason: adapter-layer
    appears_in: 1/46
    owners: 1
    description: The folder that it runs in.
  - name: env
    reason: adapter-layer
    appears_in: 1/46
    owners: 1
    description: Variables for its command.
  - name: comment
    reason: below-floor
    appears_in: 1/46
    owners: 1
    description: A remark for people to read.
