/** Something that a host does without asking, because of a file that dotpack writes. */
export interface Grant {
  /**
   * - `starts`: a hook, a server or another program that the host starts.
   * - `shell`: a line in a prompt that the host runs.
   * - `opens`: a setting under which any command can run with no prompt.
   * - `approves`: a narrower pre-approval. It needs consent only when an update brings it.
   */
  type: "starts" | "shell" | "opens" | "approves";
  /** One line that says what it is. It may hold secrets. */
  text: string;
  /** The line as the user sees it, where hiding what looks private in `text` is not enough. */
  shown?: string;
  /** The settings that go with it, such as a server's environment. */
  detail?: unknown;
  /** It is prose that one host's parser mistakes for a command. */
  isAccidental?: boolean;
}

export const opens = (text: string): Grant => ({ type: "opens", text });

export const approves = (text: string): Grant => ({ type: "approves", text });
