import { findBlocks } from "../../formats/blocks.js";
import { compareText } from "../../model/collections.js";
import { memoise } from "../../model/memoise.js";
import type { BlockOutput } from "../../model/output.js";
import type { HostTranslation } from "../../translator/emit.js";
import { indexBeside, isPointer, pointedFile, throughIndex } from "../../translator/rule-pointer.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Translation } from "./consent.js";

/** Below the least that any host reads of a memory file, since hosts share one and may be added later. */
const FULL_FILE = 23_000;
/** An index is not worth it for a few pointers, however long the rest of the file is. */
const FEW_POINTERS = 2_000;

/** With its two markers. */
const sizeOf = ({ id, text }: Pick<BlockOutput, "id" | "text">): number => Buffer.byteLength(id + id + text) + 50;

/** Lists a rule in the index once the memory file is full. All other text comes first, and a pointer stays where it is. */
export function indexPointers(staged: StagedChanges, translations: readonly Translation[]): readonly Translation[] {
  const outputsOf = ({ refusal, outputs }: HostTranslation) => (refusal ? [] : outputs);
  const pointersOf = ({ hosts }: Translation) => hosts.flatMap(outputsOf).filter(isPointer);
  const pointed = translations.filter((one) => pointersOf(one).length > 0);
  if (pointed.length === 0) return translations;

  const fileAt = memoise(
    (path: string) => {
      const text = staged.lenientText(path) ?? "";
      const blocks = findBlocks(text, path);
      const pointers = blocks.filter((block) => pointedFile(block.text));
      return {
        bytes: Buffer.byteLength(text),
        sizes: new Map(blocks.map((block) => [block.id, sizeOf(block)])),
        pointers: new Set(pointers.map(({ id }) => id)),
        pointerBytes: pointers.reduce((sum, block) => sum + sizeOf(block), 0),
      };
    },
    (path) => staged.placeOf(path, true),
  );
  const resize = (block: BlockOutput, size: number) => {
    const file = fileAt(block.path);
    const growth = size - (file.sizes.get(block.id) ?? 0);
    file.sizes.set(block.id, size);
    file.bytes += growth;
    if (isPointer(block) && size > 0) file.pointerBytes += growth;
  };
  const isPlaced = ({ path, id }: BlockOutput) => fileAt(path).pointers.has(id);
  for (const output of translations.flatMap(({ hosts }) => hosts.flatMap(outputsOf))) {
    if (output.type === "block") resize(output, isPointer(output) && !isPlaced(output) ? 0 : sizeOf(output));
  }
  const fits = (pointer: BlockOutput) => {
    const { bytes, pointerBytes } = fileAt(pointer.path);
    return isPlaced(pointer) || bytes + sizeOf(pointer) <= FULL_FILE || pointerBytes + sizeOf(pointer) <= FEW_POINTERS;
  };
  const isIndexed = ({ outputs }: HostTranslation) => {
    const [[file], pointer] = [outputs, outputs.find(isPointer)];
    return file && pointer && isPlaced({ ...pointer, path: indexBeside(file.path, pointer) });
  };

  const moved = new Set<Translation>();
  for (const translation of pointed.sort((a, b) => compareText(a.resource.urn, b.resource.urn))) {
    const pointers = pointersOf(translation);
    if (translation.hosts.some(isIndexed) || !pointers.every(fits)) moved.add(translation);
    else for (const pointer of pointers) resize(pointer, sizeOf(pointer));
  }
  return translations.map((one) =>
    moved.has(one)
      ? { ...one, hosts: one.hosts.map((host) => ({ ...host, outputs: throughIndex(host.outputs) })) }
      : one,
  );
}
