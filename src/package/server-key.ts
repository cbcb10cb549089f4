import { sha256 } from "../model/hash.js";
import { serverName } from "./place-names.js";

/** The name of a server whose key makes the same name as another's. */
export const withKeyHash = (key: string): string => `${serverName(key).slice(0, 50)}-${sha256(key).slice(-6)}`;

/** Whether a server has this name from its key, and not from the user. */
export const isNamedAfter = (name: string, key: string): boolean =>
  name === serverName(key) || name === withKeyHash(key);
