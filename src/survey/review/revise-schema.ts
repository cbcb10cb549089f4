import { type Document, isMap, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import { unique } from "../../model/collections.js";
import { typesOf } from "../../schema/schema-file.js";
import { fieldIn, fractionOf, typesSeen } from "../count/counts.js";
import { decide, type Grounds, listedFields, listedIn } from "./derive.js";

/** Brings a schema file up to the counts. It is edited, not rewritten, so comments, notes and overrides stay. */
export function reviseSchema(text: string, grounds: Grounds): string {
  const tree: Document = parseDocument(text);
  const { counts, reviewed } = grounds;
  tree.set("total", counts.total);
  for (const name of unique([...listedFields(reviewed), ...counts.fields].map((field) => field.name))) {
    reviseField(tree, name, grounds);
  }
  // The library pads brackets and braces alike, and these files pad only braces.
  return tree.toString({ lineWidth: 0 }).replace(/\b(type|items|one_of): \[ ([\w, ]+) \]/g, "$1: [$2]");
}

function reviseField(tree: Document, name: string, grounds: Grounds): void {
  const { decision, basis } = decide(name, grounds);
  const field = fieldIn(grounds.counts, name);
  const node = placeIn(tree, decision === "excluded" ? "excluded" : "fields", name);
  if (decision === "excluded") {
    node.delete("required");
    // An override on a run-time setting must not make the schema forget its layer.
    if (node.get("reason") !== "adapter-layer") node.set("reason", basis);
  } else {
    // Reviewed types are only ever widened: a host may take a form that no example shows.
    const reviewedTypes = typesOf(listedIn(grounds.reviewed, name)?.type);
    const types = unique([...reviewedTypes, ...typesSeen(field)]);
    if (types.length === 0) node.set("type", "string");
    else if (types.length > reviewedTypes.length) {
      node.set("type", types.length === 1 ? types[0] : tree.createNode(types, { flow: true }));
    }
    node.delete("reason");
    node.set("required", decision === "required");
  }
  node.set("appears_in", fractionOf(grounds.counts, name));
  if (field) node.set("owners", field.owners);
  else node.delete("owners");
}

/** The field's node in the given list, moved there with its comments or created. */
function placeIn(tree: Document, listName: "fields" | "excluded", name: string): YAMLMap {
  const isNamed = (item: unknown): item is YAMLMap => isMap(item) && item.get("name") === name;
  if (!isSeq(tree.get(listName))) tree.set(listName, tree.createNode([]));
  const list = tree.get(listName) as YAMLSeq;
  const present = list.items.find(isNamed);
  if (present) return present;
  const other = tree.get(listName === "fields" ? "excluded" : "fields");
  const moved = isSeq(other) ? other.items.find(isNamed) : undefined;
  if (moved && isSeq(other)) {
    // The parser hangs a comment above the first item on the list itself.
    if (other.items[0] === moved) [moved.commentBefore, other.commentBefore] = [other.commentBefore, undefined];
    other.items.splice(other.items.indexOf(moved), 1);
  }
  const node = moved ?? (tree.createNode({ name }, { flow: listName === "excluded" }) as YAMLMap);
  list.flow = false;
  list.add(node);
  return node;
}
