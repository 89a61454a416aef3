import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { type FrontmatterField, readYamlFields, splitFrontmatter, type Unreadable } from "../text/frontmatter.ts";
import { LIMITS } from "../limits.ts";
import { decodeSaved, formatSize } from "../text/text.ts";
import { hasConflictMarkers } from "./broken-text.ts";
import {
  type Contract,
  type Descriptor,
  type InterfaceException,
  type ListedName,
  NO_CONTRACT,
  type PathEntry,
} from "./contract.ts";
import { readDependencyEntries } from "./dependency-entries.ts";
import { FieldReader } from "./field-reader.ts";
import { compilePathEntry, tidyPath } from "./patterns.ts";

const KEYS = ["readonly", "generated", "visible", "exposes", "sealed", "interface", "imports"];

/** `name` is for a name that would be misread as a path. */
const ENTRY_KEYS = ["path", "modifier", "name"];

/** The path that `text` names inside the module. One that leaves the module, as `../pay` does, is a flaw. */
function ownPath(reader: FieldReader, field: FrontmatterField, text: string | undefined): string | undefined {
  const path = text && tidyPath(text);
  if (path === undefined || !/^\.\.(?:\/|$)/.test(path)) return path;
  reader.warn(field, `"${text}" in ${field.key} lies outside this module, so it has no effect`);
  return undefined;
}

function readPatterns(reader: FieldReader, field: FrontmatterField, ignoresCase: boolean): Array<PathEntry> {
  return reader.texts(field).flatMap((text) => {
    if (ownPath(reader, field, text) === undefined) return [];
    const compiled = compilePathEntry(text, ignoresCase, reader.globBudget);
    if (Result.isSuccess(compiled)) return [{ text, line: field.line, matches: compiled.success }];
    reader.fail(field, `a pattern in ${field.key} is not used: ${compiled.failure}`);
    return [];
  });
}

function readListed(reader: FieldReader, field: FrontmatterField, item: unknown): Array<ListedName> {
  const parts = Predicate.isObject(item) ? reader.members({ ...field, value: item }, ENTRY_KEYS) : undefined;
  const written = parts?.get("modifier")?.[0]?.value ?? undefined;
  const modifier = written === undefined ? undefined : reader.text(field, written)?.replace(/\s/g, "");
  const exact = parts?.get("name")?.[0]?.value;
  if (typeof exact === "string") return [{ text: exact, line: field.line, via: "", name: exact, modifier }];
  const text = reader.text(field, parts === undefined ? item : parts.get("path")?.[0]?.value);
  const path = ownPath(reader, field, text);
  if (text === undefined || path === undefined) return [];
  const cut = path.lastIndexOf("/");
  return [{ text, line: field.line, via: path.slice(0, Math.max(0, cut)), name: path.slice(cut + 1), modifier }];
}

/** What to write in `visible` or `exposes` to list this name and no other. */
export function entryFor(name: string): string | { readonly name: string } {
  return /^[\p{L}\p{N}_$*-]+$/u.test(name) ? name : { name };
}

function readInterfaceException(reader: FieldReader, field: FrontmatterField): Array<InterfaceException> {
  const parts = reader.members(field, ["path", "name"]);
  const path = ownPath(reader, field, reader.text(field, parts.get("path")?.[0]?.value));
  const name = parts.get("name")?.[0]?.value;
  return path === undefined ? [] : [{ path, name: name === undefined ? undefined : (reader.text(field, name) ?? "") }];
}

function readInterface(
  reader: FieldReader,
  fields: ReadonlyArray<FrontmatterField>,
): Pick<Contract, "interfaceFile" | "interfaceExceptions"> {
  const items = fields.flatMap((field) => reader.items(field).map((value) => ({ ...field, value })));
  const [first, second] = items.filter(({ value }) => !Predicate.isObject(value));
  const exceptions = items.filter(({ value }) => Predicate.isObject(value));
  const text = first && reader.text(first, first.value);
  const path = first && ownPath(reader, first, text);
  if (second !== undefined) reader.fail(second, `interface takes one file; only "${text}" is used`);
  if (first === undefined && exceptions[0] !== undefined) reader.fail(exceptions[0], "interface names no file");
  return {
    interfaceFile: first && path !== undefined ? { path, line: first.line } : undefined,
    interfaceExceptions: exceptions.flatMap((field) => readInterfaceException(reader, field)),
  };
}

function readContract(reader: FieldReader, fields: ReadonlyArray<FrontmatterField>, ignoresCase: boolean): Contract {
  const byKey = reader.group(fields, KEYS);
  const patterns = (key: string): Array<PathEntry> =>
    (byKey.get(key) ?? []).flatMap((field) => readPatterns(reader, field, ignoresCase));
  const names = (key: string): Array<ListedName> | undefined =>
    reader
      .stated(byKey.get(key) ?? [])
      ?.flatMap((field) => reader.items(field).flatMap((item) => readListed(reader, field, item)));
  const imports = (byKey.get("imports") ?? []).map((field) => reader.members(field, ["allow", "deny"]));
  const importFields = (key: string): Array<FrontmatterField> => imports.flatMap((members) => members.get(key) ?? []);
  return {
    readonly: patterns("readonly"),
    generated: patterns("generated"),
    sealed: patterns("sealed"),
    visible: names("visible"),
    exposes: names("exposes"),
    ...readInterface(reader, byKey.get("interface") ?? []),
    allow: reader.stated(importFields("allow"))?.flatMap((field) => readDependencyEntries(reader, field)),
    deny: importFields("deny").flatMap((field) => readDependencyEntries(reader, field)),
  };
}

function unguarded(unreadable: Unreadable, frontmatter: string | undefined, prose = ""): Descriptor {
  const flaw = { line: unreadable.line, message: `${unreadable.message}; this module is not guarded`, isError: true };
  return { contract: NO_CONTRACT, prose, frontmatter, flaws: [flaw], unreadable };
}

/** A descriptor that cannot be read, with the contract of an earlier version. `version` says which that is. */
export function withEarlierContract(broken: Descriptor, earlier: Descriptor, version: string): Descriptor {
  const { line = 1, message = "" } = broken.unreadable ?? {};
  return {
    ...broken,
    contract: earlier.contract,
    frontmatter: broken.frontmatter ?? earlier.frontmatter,
    flaws: [{ line, message: `${message}; ${version} stays in force`, isError: true }],
  };
}

/** A descriptor that may be a secret, such as a link to `~/.netrc`. Its contract holds, and no message quotes the file. */
export function withoutItsText(descriptor: Descriptor, reason: string): Descriptor {
  const isError = descriptor.flaws.some((flaw) => flaw.isError);
  const message = `its text is not sent to the model${isError ? ", and has an error" : ""}: ${reason}`;
  return { ...descriptor, prose: "", flaws: [{ line: 1, message, isError }] };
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
  if (frontmatter === undefined || frontmatter.text.trim() === "") {
    const unreadable = strayContract(text);
    const flaws = unreadable === undefined ? [] : [{ ...unreadable, isError: false }];
    return { contract: NO_CONTRACT, prose, frontmatter: frontmatter?.text, flaws, unreadable };
  }
  // Inside a `[list]` of several lines, YAML would read the markers as entries.
  if (hasConflictMarkers(frontmatter.text)) {
    const line = text.split("\n").findIndex((one) => one.startsWith("<<<<<<<")) + 1;
    return unguarded({ line, message: "the frontmatter holds a merge conflict" }, frontmatter.text, prose);
  }
  const fields = readYamlFields(frontmatter);
  if (Result.isFailure(fields)) return unguarded(fields.failure, frontmatter.text, prose);
  const reader = new FieldReader(frontmatter.text);
  const contract = readContract(reader, fields.success, ignoresCase);
  return { contract, prose, frontmatter: frontmatter.text, flaws: reader.flaws };
}

/** A contract below a title or a doubled `---`, or without its opening `---`, would silently be prose. */
function strayContract(text: string): Unreadable | undefined {
  const lines = text.split("\n", 12);
  const index = lines.findIndex((line) => KEYS.some((key) => line.toLowerCase().startsWith(`${key}:`)));
  if (index < 0 || lines.slice(0, index).some((line) => line.startsWith("```"))) return undefined;
  const message = "this is read as prose; a contract stands between two --- lines at the top of the file";
  return { line: index + 1, message };
}
