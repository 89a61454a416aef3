// Source files, as far as contracts care.
import * as Effect from "effect/Effect";
import type { ModuleChain } from "../../../domain/gates/contract.ts";
import { placeOfImport } from "../../../domain/gates/dependencies.ts";
import { importViolations, type PlacedImport } from "../../../domain/gates/imports.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { interfaceFileOf } from "../../../domain/gates/visibility.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Export, Outline } from "../../../domain/source/outline.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { type Overlay, Sources } from "../../source/sources.ts";
import type { ContractView } from "../contracts/modules.ts";

/** `undefined` unless it is a regular file that is small enough to parse. */
export const readSource = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<string | undefined, Fault, Files> {
  const files = yield* Files;
  const info = yield* files.lstat(path);
  return info?.kind === "file" && info.size <= LIMITS.sourceBytes ? decodeSaved(yield* files.read(path)) : undefined;
});

/** For a search, to which a file that cannot be read holds nothing. */
export const sourceOrEmpty = (path: string): Effect.Effect<string, never, Files> =>
  Effect.match(readSource(path), { onSuccess: (text) => text ?? "", onFailure: () => "" });

/** Each `export *` that cannot be resolved stays a `*` of its own, with its specifier. */
export const resolvedExports = Effect.fnUntraced(function* (
  path: string,
  outline: Outline,
  overlay: Overlay,
): Effect.fn.Return<ReadonlyArray<Export>, Fault, Sources> {
  const sources = yield* Sources;
  const all = yield* sources.exportsOf(path, outline, overlay);
  const named = all.filter(({ name }) => name !== "*");
  if (named.length === all.length) return all;
  const unresolved = yield* Effect.filter(
    outline.exports.filter(({ name }) => name === "*"),
    (star) =>
      Effect.map(sources.exportsOf(path, { ...outline, exports: [star] }, overlay), (brought) =>
        brought.some(({ name }) => name === "*"),
      ),
  );
  return [...named, ...unresolved];
});

/** All that a module which is passed on whole can give away. `undefined` if that cannot be told. */
export const exportedNamesAt = Effect.fnUntraced(function* (
  path: string | undefined,
): Effect.fn.Return<Array<string> | undefined, Fault, Sources> {
  const sources = yield* Sources;
  if (path === undefined) return undefined;
  if (!sources.isSource(path)) return [];
  const outline = yield* sources.outlineOnDisk(path);
  return outline?.complete === true ? (yield* sources.exportsOf(path, outline)).map(({ name }) => name) : undefined;
});

const interfaceNamesIn = Effect.fnUntraced(function* (directory: string, chain: ModuleChain, overlay?: Overlay) {
  const sources = yield* Sources;
  const interfaceFile = chain.map(interfaceFileOf).find((path) => path !== undefined && parent(path) === directory);
  if (interfaceFile === undefined || !sources.isSource(interfaceFile)) return undefined;
  const text =
    (overlay === undefined ? undefined : yield* overlay(interfaceFile)) ?? (yield* readSource(interfaceFile));
  const outline = text === undefined ? undefined : yield* sources.outline(interfaceFile, text);
  return outline?.complete === true ? new Set(outline.exports.map(({ name }) => name)) : undefined;
});

/** A file's imports, each with the modules around its target. */
export const placeImports = Effect.fnUntraced(function* (
  view: ContractView,
  path: string,
  outline: Outline,
  overlay?: Overlay,
): Effect.fn.Return<Array<PlacedImport>, Fault, Files | Sources> {
  const sources = yield* Sources;
  const placed: Array<PlacedImport> = [];
  for (const imported of yield* sources.importsOf(path, outline, overlay)) {
    const at = placeOfImport(imported);
    const isFile = imported.target._tag === "Local" && !imported.target.isDirectory;
    const chain = at === undefined ? [] : yield* view.chainAt(isFile ? parent(at) : at);
    const interfaceNames = at === undefined || isFile ? undefined : yield* interfaceNamesIn(at, chain, overlay);
    placed.push({ ...imported, chain, interfaceNames });
  }
  return placed;
});

/** All the violations, old or new, in these imports of a file. */
export const importViolationsIn = Effect.fnUntraced(function* (
  view: ContractView,
  path: string,
  imports: ReadonlyArray<PlacedImport>,
): Effect.fn.Return<Array<Violation>, Fault> {
  const chain = yield* view.chainAt(parent(path));
  return imports.flatMap((imported) => importViolations(chain, path, imported, view.gateSettings));
});
