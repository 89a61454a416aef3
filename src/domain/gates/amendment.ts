// "Add to the contract": the entries that would allow a violation, and the smallest edit that lists them.
import * as Result from "effect/Result";
import { splitFrontmatter } from "../text/frontmatter.ts";
import { encodingOf, toBytes } from "../text/text.ts";
import { type Contract, describeException, importKey, listsOf } from "./contract.ts";
import { entryFor, readDescriptor } from "./descriptor.ts";
import { waysToInsert, waysToRemove } from "./list-edits.ts";
import type { Violation } from "./violation.ts";

type ListKey = "visible" | "exposes" | "interface" | "imports.allow" | "imports.deny";

/** One entry more in a list of a descriptor, or one less in `imports.deny`. */
export interface Amendment {
  readonly file: string;
  readonly key: ListKey;
  readonly entry: string;
  readonly modifier?: string | undefined;
  /** For `interface`: the one name that outsiders may take from the file `entry`. */
  readonly name?: string | undefined;
  readonly isRemoval?: boolean;
}

/** `undefined` where no list can allow it. */
export function amendmentsFor(violation: Violation): Array<Amendment> | undefined {
  const { rule, module, name, lacking = [], entries = [], exception } = violation;
  const { file, contract } = module;
  if (module.isHeld === true) return undefined;
  switch (rule) {
    case "unlisted":
      return [{ file, key: "visible", entry: name }];
    case "hidden":
      return [{ file, key: importKey(contract), entry: name }];
    case "modifier":
      return lacking.map((modifier) => ({ file, key: "visible", entry: name, modifier }));
    case "interfaceFile":
      return (
        contract.interfaceFile && exception && [{ file, key: "interface", entry: exception.path, name: exception.name }]
      );
    case "not-allowed":
      return lacking.map((entry) => ({ file, key: "imports.allow", entry }));
    case "denied":
      // Nothing is narrower than the denied entry, and `deny` wins a tie.
      if (lacking.length === 0) return entries.map((entry) => ({ file, key: "imports.deny", entry, isRemoval: true }));
      // A first entry in `allow` would refuse all other imports.
      if (contract.allow === undefined)
        return lacking.map((entry) => ({ file, key: "imports.deny", entry: `!${entry}` }));
      return lacking.map((entry) => ({ file, key: "imports.allow", entry }));
    default:
      return undefined;
  }
}

export function describeEntry({ entry, modifier, name }: Pick<Amendment, "entry" | "modifier" | "name">): string {
  return modifier === undefined ? describeException({ path: entry, name }) : `${modifier} ${entry}`;
}

/** Every entry of a contract, as `visible refund`. */
function entriesOf(contract: Contract): Array<string> {
  const lists = listsOf(contract, ({ text, modifier }) => describeEntry({ entry: text, modifier }));
  return Object.entries(lists).flatMap(([key, entries = []]) => entries.map((entry) => `${key} ${entry}`));
}

/** A file as text of one character for each byte, or each two in UTF-16, so that any bytes come back as they were. */
interface Units {
  readonly text: string;
  /** Turns a text that we insert into the same form. */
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

function asItem({ key, entry, modifier, name }: Amendment): string {
  if (key === "interface")
    return `{ path: ${asScalar(entry)}${name === undefined ? "" : `, name: ${asScalar(name)}`} }`;
  const isBare = key.startsWith("imports.") || typeof entryFor(entry) === "string";
  const named = `${isBare ? "path" : "name"}: ${asScalar(entry)}`;
  if (modifier !== undefined) return `{ ${named}, modifier: ${asScalar(modifier)} }`;
  return isBare ? asScalar(entry) : `{ ${named} }`;
}

function editsOf(bytes: Uint8Array, amendment: Amendment): Array<Uint8Array> {
  const units = unitsOf(bytes);
  const opening = units.text.indexOf("---");
  // A lone CR becomes a line feed. The length stays the same, so the offsets are those of the file.
  const readable = units.text.replace(/\r(?!\n)/g, "\n");
  const frontmatter = Result.getOrUndefined(splitFrontmatter(readable.slice(opening)))?.frontmatter;
  if (frontmatter === undefined) return [];
  const start = readable.indexOf("\n", opening) + 1;
  const lineEnd = /\r\n?|\n/.exec(units.text.slice(opening))?.[0] ?? "\n";
  const keys = amendment.key.split(".");
  const ways = amendment.isRemoval
    ? waysToRemove(frontmatter.text, keys, units.of(amendment.entry))
    : waysToInsert(frontmatter.text, keys, { item: asItem(amendment), word: amendment.entry }, lineEnd);
  return ways.map((edits) =>
    units.bytes(
      edits.reduceRight(
        (whole, { at, upTo = at, text }) => whole.slice(0, start + at) + units.of(text) + whole.slice(start + upTo),
        units.text,
      ),
    ),
  );
}

/**
 * The descriptor with this entry, or without it, and every other byte that it had. `undefined` if no edit changes just
 * that one entry, as where two keys share a list through a YAML alias.
 */
export function amend(bytes: Uint8Array, amendment: Amendment): Uint8Array | undefined {
  const before = readDescriptor(bytes);
  const had = entriesOf(before.contract);
  const entry = `${amendment.key} ${describeEntry(amendment)}`;
  const isRemoval = amendment.isRemoval === true;
  if (had.includes(entry) !== isRemoval) return bytes;
  const wanted = (isRemoval ? had.filter((one) => one !== entry) : [...had, entry]).sort().join("\0");
  return editsOf(bytes, amendment).find((edited) => {
    const { contract, flaws } = readDescriptor(edited);
    return flaws.length <= before.flaws.length && entriesOf(contract).sort().join("\0") === wanted;
  });
}
