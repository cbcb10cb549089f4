# Reviewed result of `dotpack survey mcp-server`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: mcp-server
template:
  shape: entry
  body: none
  one_of: [command, url, httpUrl, serverUrl]
total: 17
fields:
  - name: type
    type: string
    required: false
    appears_in: 6/17
    owners: 3
    description: Its transport.
  - name: command
    type: [string, list]
    items: string
    required: false
    appears_in: 14/17
    owners: 5
    description: The program that starts a local server.
  - name: args
    type: list
    items: string
    required: false
    appears_in: 13/17
    owners: 5
    description: The program's arguments.
  - name: env
    type: map
    required: false
    appears_in: 4/17
    owners: 2
    description: Variables for the program.
  - name: url
    type: string
    required: false
    appears_in: 3/17
    owners: 1
    description: The address of a remote server.
  - name: headers
    type: map
    required: false
    appears_in: 2/17
    owners: 1
    description: Headers for each request.
  - name: cwd
    type: string
    required: false
    appears_in: 3/17
    owners: 2
    description: The folder that the program runs in.
excluded:
  - name: enabled
    reason: adapter-layer
    appears_in: 1/17
    owners: 1
    description: With false, it is switched off.
  - name: dev
    reason: below-floor
    appears_in: 1/17
    owners: 1
    description: An editor's settings for developing it.
