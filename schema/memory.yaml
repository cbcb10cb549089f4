# Reviewed result of `dotpack survey memory`. The validator, the translator and the docs read this file.
format: dotpack-schema
version: 2
kind: memory
template:
  shape: file
  body: required
# A memory file is plain text, and has no fields.
total: 15
