export const label = "Codex";

/** It passes over a server with any other character in its key, and says nothing. */
export const acceptedKey = (key: string): string =>
  key.replace(/[^\w.-]/g, (character) => (character > "~" ? character.charCodeAt(0).toString(16) : "_"));
