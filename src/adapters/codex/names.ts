export const label = "Codex";
