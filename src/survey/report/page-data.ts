// What the report's page is given. The browser's code reads these types too, so this file imports nothing.

export interface Tally {
  name: string;
  count: number;
}

export interface PageUsage extends Tally {
  owners: number;
}

export interface PageFile {
  name: string;
  /** Only a pinned file on GitHub has one. */
  address?: string;
}

export interface PageNote {
  /** A field, a file or a source. Empty when the note concerns none. */
  subject: string;
  message: string;
}

export interface PageAdr {
  number: number;
  title: string;
  status: string;
  date?: string;
  text: string;
}

export interface HistoryPoint {
  date: string;
  count: number;
  total: number;
}

export interface PageField extends PageUsage {
  description?: string;
  decision: "required" | "optional" | "excluded";
  basis: string;
  /** The field that the schema reads this key as. */
  aliasOf?: string;
  distinct: number;
  recovered: number;
  interval: [number, number];
  /** Reviewed or only proposed. */
  aliases: string[];
  values: Tally[];
  /** Uses that `values` leaves out. */
  otherValues: number;
  /** Those who use it most. */
  topOwners: Tally[];
  types: Tally[];
  shapes: Tally[];
  dialects: Tally[];
  nested: Tally[];
  hosts: string[];
  examples: PageFile[];
  /** Numbers of records in `PageData.adrs`. */
  adrs: number[];
  history: HistoryPoint[];
}

export interface PageKind {
  kind: string;
  /** `files` or `entries`. */
  unit: string;
  total: number;
  distinct: number;
  owners: number;
  dialects: Tally[];
  fields: PageField[];
  sections: PageUsage[];
  failures: (PageUsage & { examples: PageFile[] })[];
  /** Hosts' settings that no example has. */
  unseen: string[];
  clusters: PageNote[];
  /** The runtime's own words. */
  clusterNotes?: string;
  audit: PageNote[];
  /** Whether there were earlier counts to measure drift from. */
  hasBaseline: boolean;
  drift: PageNote[];
  /** Fields that only earlier commits have. */
  former: PageNote[];
  proposals: PageNote[];
  disagreements: PageNote[];
}

export interface PageData {
  /** The corpus file's name. Absent for local folders. */
  corpus?: string;
  offline: boolean;
  runtime: string;
  /** Absent unless it was asked for. `sources` is how many repositories it counts. */
  history?: { sources: number; without: PageNote[] };
  kinds: PageKind[];
  adrs: PageAdr[];
  unfetched: PageNote[];
  /** By reason. `count` can be more than the files listed. */
  passedOver: { why: string; count: number; files: PageFile[] }[];
  warnings: PageNote[];
}
