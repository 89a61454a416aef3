// "Add to the contract": the entries that would allow a violation, and the smallest edit that lists them.
import * as Result from "effect/Result";
import { splitFrontmatter } from "../text/frontmatter.ts";
import { encodingOf, toBytes } from "../text/text.ts";
import { type Contract, importKey, type Listed } from "./contract.ts";
import { entryFor, readDescriptor } from "./descriptor.ts";
import { waysToInsert } from "./list-insertion.ts";
import type { Violation } from "./violation.ts";

type ListKey = "visible" | "exposes" | "imports.allow";

/** One entry more in a list of a descriptor. */
export interface Amendment {
  readonly file: string;
  readonly key: ListKey;
  readonly entry: string;
  readonly modifier?: string | undefined;
}

/** `undefined` where no list can allow it. */
export function amendmentsFor({ rule, module, name, lacking = [] }: Violation): Array<Amendment> | undefined {
  const { file } = module;
  switch (rule) {
    case "unlisted":
      return [{ file, key: "visible", entry: name }];
    case "hidden":
      return [{ file, key: importKey(module.contract), entry: name }];
    case "modifier":
      return lacking.map((modifier) => ({ file, key: "visible", entry: name, modifier }));
    case "not-allowed":
      return lacking.map((entry) => ({ file, key: "imports.allow", entry }));
    default:
      return undefined;
  }
}

export function describeEntry({ entry, modifier }: Pick<Amendment, "entry" | "modifier">): string {
  return modifier === undefined ? entry : `${modifier} ${entry}`;
}

/** Every entry of a contract, after its key. */
function entriesOf(contract: Contract): Array<string> {
  const spelled = ({ text, modifier }: Listed): string => describeEntry({ entry: text, modifier });
  const lists = {
    generated: contract.generated.map(({ text }) => text),
    exposes: contract.exposes?.map(spelled),
    readonly: contract.readonly.map(({ text }) => text),
    sealed: contract.sealed.map(({ text }) => text),
    visible: contract.visible?.map(spelled),
    interface: contract.interfaceFile && [contract.interfaceFile.path],
    "imports.allow": contract.allow,
    "imports.deny": contract.deny,
  };
  return Object.entries(lists).flatMap(([key, entries = []]) => entries.map((entry) => `${key} ${entry}`));
}

/** A file as text of one character for each byte, or each two in UTF-16, so that any bytes come back as they were. */
interface Units {
  readonly text: string;
  /** Text of ours in the same form. */
  of(text: string): string;
  bytes(text: string): Uint8Array;
}

function unitsOf(bytes: Uint8Array): Units {
  const encoding = encodingOf(bytes);
  const asText = (codes: ArrayLike<number>): string => Array.from(codes, (code) => String.fromCharCode(code)).join("");
  const codesOf = (text: string): Array<number> => text.split("").map((unit) => unit.charCodeAt(0));
  if (encoding === "utf-8")
    return {
      text: asText(bytes),
      of: (text) => asText(toBytes(text)),
      bytes: (text) => Uint8Array.from(codesOf(text)),
    };
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittle = encoding === "utf-16le";
  const codes = Array.from({ length: bytes.length >> 1 }, (_, index) => view.getUint16(2 * index, isLittle));
  const pairOf = (code: number): Array<number> => (isLittle ? [code & 0xff, code >> 8] : [code >> 8, code & 0xff]);
  return {
    text: asText(codes),
    of: (text) => text,
    bytes: (text) => Uint8Array.from([...codesOf(text).flatMap(pairOf), ...bytes.subarray(2 * codes.length)]),
  };
}

/** In quotes where YAML would read something else, inside a `[list]` or outside. */
function asScalar(text: string): string {
  const isPlain = /^[\p{L}_$.][\p{L}\p{N}_$./()-]*(?::+[\w./-]+)*$/u.test(text);
  return isPlain && !/^(?:true|false|null|\.\d.*|\.inf|\.nan)$/i.test(text) ? text : JSON.stringify(text);
}

function asItem({ key, entry, modifier }: Amendment): string {
  const isBare = key === "imports.allow" || typeof entryFor(entry) === "string";
  const named = `${isBare ? "path" : "name"}: ${asScalar(entry)}`;
  if (modifier !== undefined) return `{ ${named}, modifier: ${asScalar(modifier)} }`;
  return isBare ? asScalar(entry) : `{ ${named} }`;
}

function editsOf(bytes: Uint8Array, amendment: Amendment): Array<Uint8Array> {
  const units = unitsOf(bytes);
  const opening = units.text.indexOf("---");
  // Of the same length, so that its offsets are those of the file.
  const readable = units.text.replace(/\r(?!\n)/g, "\n");
  const frontmatter = Result.getOrUndefined(splitFrontmatter(readable.slice(opening)))?.frontmatter;
  if (frontmatter === undefined) return [];
  const start = readable.indexOf("\n", opening) + 1;
  const lineEnd = /\r\n?|\n/.exec(units.text.slice(opening))?.[0] ?? "\n";
  const entry = { item: asItem(amendment), word: amendment.entry };
  return waysToInsert(frontmatter.text, amendment.key.split("."), entry, lineEnd).map((insertions) =>
    units.bytes(
      insertions.reduceRight(
        (whole, { at, text }) => whole.slice(0, start + at) + units.of(text) + whole.slice(start + at),
        units.text,
      ),
    ),
  );
}

/**
 * The descriptor with this entry, and every byte that it had. `undefined` if no insertion gives just that one entry
 * more, as where two keys share a list through a YAML alias.
 */
export function amend(bytes: Uint8Array, amendment: Amendment): Uint8Array | undefined {
  const before = readDescriptor(bytes);
  const had = entriesOf(before.contract);
  const added = `${amendment.key} ${describeEntry(amendment)}`;
  if (had.includes(added)) return bytes;
  const wanted = [...had, added].sort().join("\0");
  return editsOf(bytes, amendment).find((edited) => {
    const { contract, flaws } = readDescriptor(edited);
    return flaws.length <= before.flaws.length && entriesOf(contract).sort().join("\0") === wanted;
  });
}
