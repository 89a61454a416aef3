import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { type Field, readYamlFields, splitFrontmatter, type Unreadable } from "../text/frontmatter.ts";
import { LIMITS } from "../limits.ts";
import { decodeSaved, formatSize } from "../text/text.ts";
import type { Contract, Descriptor, Flaw, Listed, Pattern } from "./contract.ts";
import { FieldReader } from "./field-reader.ts";
import { compilePattern, tidyPath } from "./patterns.ts";

const KEYS = ["readonly", "generated", "visible", "exposes", "sealed", "interface", "imports"];

/** `name` is for a name that would be misread as a path. */
const ENTRY_KEYS = ["path", "modifier", "name"];

const NO_CONTRACT: Contract = {
  readonly: [],
  generated: [],
  sealed: [],
  visible: undefined,
  exposes: undefined,
  interfaceFile: undefined,
  allow: undefined,
  deny: [],
};

/** `undefined` after a flaw for a path that leaves the module. */
function ownPath(reader: FieldReader, field: Field, text: string): string | undefined {
  const path = tidyPath(text);
  if (!/^\.\.(?:\/|$)/.test(path)) return path;
  reader.warn(field, `"${text}" in ${field.key} lies outside this module, so it has no effect`);
  return undefined;
}

function readPatterns(reader: FieldReader, field: Field, ignoresCase: boolean): Array<Pattern> {
  return reader.texts(field).flatMap((text) => {
    if (ownPath(reader, field, text) === undefined) return [];
    const compiled = compilePattern(text, ignoresCase);
    if (Result.isSuccess(compiled)) return [{ text, line: field.line, matches: compiled.success }];
    reader.fail(field, `a pattern in ${field.key} is not used: ${compiled.failure}`);
    return [];
  });
}

function readListed(reader: FieldReader, field: Field, item: unknown): Array<Listed> {
  const parts = Predicate.isObject(item) ? reader.members({ ...field, value: item }, ENTRY_KEYS) : undefined;
  const written = parts?.get("modifier")?.[0]?.value ?? undefined;
  const modifier = written === undefined ? undefined : reader.text(field, written)?.replace(/\s/g, "");
  const exact = parts?.get("name")?.[0]?.value;
  if (typeof exact === "string") return [{ text: exact, line: field.line, via: "", name: exact, modifier }];
  const text = reader.text(field, parts === undefined ? item : parts.get("path")?.[0]?.value);
  const path = text === undefined ? undefined : ownPath(reader, field, text);
  if (text === undefined || path === undefined) return [];
  const cut = path.lastIndexOf("/");
  return [{ text, line: field.line, via: path.slice(0, Math.max(0, cut)), name: path.slice(cut + 1), modifier }];
}

/** What to write in `visible` or `exposes` to list this name and no other. */
export function entryFor(name: string): string | { readonly name: string } {
  return /^[\p{L}\p{N}_$*-]+$/u.test(name) ? name : { name };
}

function readInterfaceFile(reader: FieldReader, fields: ReadonlyArray<Field>): Contract["interfaceFile"] {
  const [first, second] = fields.flatMap((field) => reader.texts(field).map((text) => ({ field, text })));
  if (first === undefined) return undefined;
  if (second !== undefined) reader.fail(second.field, `interface takes one file; only "${first.text}" is used`);
  const path = ownPath(reader, first.field, first.text);
  return path === undefined ? undefined : { path, line: first.field.line };
}

function readContract(reader: FieldReader, fields: ReadonlyArray<Field>, ignoresCase: boolean): Contract {
  const byKey = reader.group(fields, KEYS);
  const patterns = (key: string): Array<Pattern> =>
    (byKey.get(key) ?? []).flatMap((field) => readPatterns(reader, field, ignoresCase));
  const names = (key: string): Array<Listed> | undefined =>
    reader
      .stated(byKey.get(key) ?? [])
      ?.flatMap((field) => reader.items(field).flatMap((item) => readListed(reader, field, item)));
  const imports = (byKey.get("imports") ?? []).map((field) => reader.members(field, ["allow", "deny"]));
  const importFields = (key: string): Array<Field> => imports.flatMap((members) => members.get(key) ?? []);
  return {
    readonly: patterns("readonly"),
    generated: patterns("generated"),
    sealed: patterns("sealed"),
    visible: names("visible"),
    exposes: names("exposes"),
    interfaceFile: readInterfaceFile(reader, byKey.get("interface") ?? []),
    allow: reader.stated(importFields("allow"))?.flatMap((field) => reader.texts(field)),
    deny: importFields("deny").flatMap((field) => reader.texts(field)),
  };
}

function unguarded({ line, message }: Unreadable, frontmatter: string | undefined, prose = ""): Descriptor {
  const flaw: Flaw = { line, message: `${message}; this module is not guarded`, isError: true };
  return { contract: NO_CONTRACT, prose, frontmatter, flaws: [flaw] };
}

/** Reads a descriptor. It never fails: what cannot be understood becomes a flaw and sets no rule. */
export function readDescriptor(bytes: Uint8Array, ignoresCase: boolean = false): Descriptor {
  const text = decodeSaved(bytes.subarray(0, LIMITS.documentBytes));
  if (bytes.length > LIMITS.documentBytes) {
    const message = `the file is larger than ${formatSize(LIMITS.documentBytes)}`;
    return unguarded({ line: 1, message }, text.trimStart().startsWith("---") ? text : undefined);
  }
  const split = splitFrontmatter(text);
  if (Result.isFailure(split)) return unguarded(split.failure, text);
  const { frontmatter, body } = split.success;
  const prose = body.trim();
  if (frontmatter === undefined) return { contract: NO_CONTRACT, prose, frontmatter, flaws: strayContract(text) };
  const fields = readYamlFields(frontmatter);
  if (Result.isFailure(fields)) return unguarded(fields.failure, frontmatter.text, prose);
  const reader = new FieldReader(frontmatter.text);
  const contract = readContract(reader, fields.success, ignoresCase);
  return { contract, prose, frontmatter: frontmatter.text, flaws: reader.flaws };
}

/** A contract below a title, or without its opening `---`, would silently be prose. */
function strayContract(text: string): Array<Flaw> {
  const lines = text.split("\n", 12);
  const index = lines.findIndex((line) => KEYS.some((key) => line.toLowerCase().startsWith(`${key}:`)));
  if (index < 0 || lines.slice(0, index).some((line) => line.startsWith("```"))) return [];
  const message = "this is read as prose; a contract stands between two --- lines at the top of the file";
  return [{ line: index + 1, message, isError: false }];
}
