// Reads a rule or a context file with the files that it imports, and remembers how to tell that one has changed.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { LIMITS } from "../../domain/limits.ts";
import { expandHome, parent, resolve } from "../../domain/paths/paths.ts";
import { isInDependency } from "../../domain/rules/dependencies.ts";
import { findImports } from "../../domain/rules/imports.ts";
import { type PassageImport, keysOf, type Passage, wholeText } from "../../domain/rules/passage.ts";
import { splitFrontmatter } from "../../domain/text/frontmatter.ts";
import { decodeSaved, formatSize, fromBytes, toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, Files } from "../ports/files.ts";
import type { Git } from "../ports/git.ts";
import { Hasher } from "../ports/hasher.ts";
import { type Fence, openFence } from "../project/fence.ts";
import { peek } from "../project/peek.ts";
import type { Project } from "../project/project.ts";

export interface ImportLimits {
  /** `undefined` for the user's own rules, whose links and imports may lead anywhere. */
  readonly fence: Fence | undefined;
  /** Longer texts are cut at this many bytes. Without it, a file over the limit for a document is refused. */
  readonly cutAt?: number;
  /** Where an import is looked for if it is not beside the file that names it. */
  readonly base?: string;
}

/** The state of each path that was looked at, missing ones too. */
export type Stamps = Map<string, string>;

export interface Document {
  readonly realPath: string;
  readonly text: string;
}

export interface Expansion {
  readonly passage: Passage;
  readonly skipped: ReadonlyArray<{ readonly written: string; readonly reason: string }>;
}

export interface ContextFile {
  readonly path: string;
  /** `undefined` if the file is skipped. */
  readonly passage: Passage | undefined;
  readonly keys: ReadonlyArray<string>;
  readonly size: number;
  /** Why the file, or an import in it, is skipped. */
  readonly reasons: ReadonlyArray<string>;
}

export function contextFile(path: string, passage: Passage, reasons: ReadonlyArray<string>): ContextFile {
  return { path, passage, keys: keysOf(passage), size: toBytes(wholeText(passage)).length, reasons };
}

export function skippedFile(path: string, ...reasons: ReadonlyArray<string>): ContextFile {
  return { path, passage: undefined, keys: [], size: 0, reasons };
}

export function whySkipped({ written, reason }: Expansion["skipped"][number]): string {
  return `${written} is not imported: ${reason}`;
}

export const CONTEXT_CUT_AT: number = 64 * 1024;
export const OF_A_DEPENDENCY = "it belongs to an installed dependency";
const MOST_IMPORTS = 100;
/** Of the words that start with `@`, so many are looked for on the disk. */
const MOST_TRIED = 1000;
/** Other words that start with `@` may as well be a decorator, a handle or a package. */
const SURELY_A_FILE = /^[.~]{0,2}\/|\.(?:mdc?|txt)$/i;

export const unreadable = ({ message, path }: FileError): string =>
  `it cannot be read: ${message.replace(`${path}: `, "")}`;

export type FenceNeeds = Environment | Files | Git | Project;

/** The project's fence, which for rules and context files also keeps out the text of installed dependencies. */
export const fenceOfInstructions: Effect.Effect<Fence, never, FenceNeeds> = Effect.gen(function* () {
  const { launchDirectory } = yield* Environment;
  const fence = yield* openFence;
  return (from, realPath, kind) =>
    isInDependency(realPath, launchDirectory) ? Effect.succeed(OF_A_DEPENDENCY) : fence(from, realPath, kind);
});

function cut(text: string, most: number, fileSize: number): string {
  const bytes = toBytes(text);
  if (bytes.length <= most) return text;
  const kept = fromBytes(bytes.subarray(0, most)).replace(/\uFFFD$/, "");
  return `${kept}\n[rules: cut at ${formatSize(most)} of ${formatSize(fileSize)}. Read the file for the rest.]`;
}

export function keyOfText(hasher: Hasher["Service"], text: string): string {
  return hasher.blobId(text.trim()).slice(0, 16);
}

/** A rule goes by its text without the frontmatter, also where a context file imports it or links to it. */
export function keyOfFile(hasher: Hasher["Service"], text: string): string {
  const body = Result.getOrUndefined(splitFrontmatter(text))?.body.trim();
  return keyOfText(hasher, body || text);
}

/** `undefined` where there is no such file. The failure is the reason why it is skipped. */
export const readDocument = Effect.fnUntraced(
  function* (path: string, reach: ImportLimits, stamps: Stamps, importedBy: string = path) {
    const files = yield* Files;
    stamps.set(path, (yield* files.stamps([path])).join());
    const info = yield* files.stat(path);
    if (info === undefined || info.kind === "directory") return undefined;
    const realPath = yield* files.realPath(path);
    const { cutAt } = reach;
    const refusal = reach.fence && (yield* reach.fence(importedBy, realPath));
    if (refusal !== undefined) return yield* Effect.fail(refusal);
    if (cutAt === undefined && info.size > LIMITS.documentBytes) {
      return yield* Effect.fail(`it is larger than ${formatSize(LIMITS.documentBytes)}`);
    }
    // UTF-16 may take twice the bytes for the same text.
    const range = cutAt === undefined ? undefined : { start: 0, length: 4 * cutAt };
    const saved = decodeSaved(yield* files.read(realPath, range));
    if (saved.includes("\0") && saved.includes("\uFFFD")) return yield* Effect.fail("it is not text");
    const text = saved.replaceAll("\0", "");
    return { realPath, text: cutAt === undefined ? text : cut(text, cutAt, info.size) };
  },
  Effect.mapError((error) => (typeof error === "string" ? error : unreadable(error))),
);

const locate = Effect.fnUntraced(function* (target: string, from: string, reach: ImportLimits, stamps: Stamps) {
  const { home } = yield* Environment;
  const files = yield* Files;
  const starts = reach.base === undefined ? [parent(from)] : [parent(from), reach.base];
  const paths = new Set(starts.map((at) => resolve(at, expandHome(target, home))));
  for (const path of paths) {
    // Each stamp costs a look at every touch, and a word may be one that no disk takes for a name.
    if (!SURELY_A_FILE.test(target) && (yield* peek(files, path)) === undefined) continue;
    const document = yield* readDocument(path, reach, stamps, from);
    if (document !== undefined) return document;
  }
  return undefined;
});

/** `known` are the real paths of files that the model has in any case. */
export const expandImports = Effect.fnUntraced(function* (
  root: Document,
  reach: ImportLimits,
  stamps: Stamps,
  known: ReadonlyArray<string> = [],
): Effect.fn.Return<Expansion, never, Environment | Files | Hasher> {
  const hasher = yield* Hasher;
  const skipped: Array<Expansion["skipped"][number]> = [];
  const included = new Set([root.realPath, ...known]);
  const spent = { tried: 0, imports: 0, bytes: 0 };
  const admit = Effect.fnUntraced(function* (target: string, from: string, isSurelyMeant: boolean) {
    if (spent.imports > MOST_IMPORTS || ++spent.tried > MOST_TRIED + 1) return undefined;
    if (spent.tried > MOST_TRIED) return yield* Effect.fail(`only ${MOST_TRIED} words with an @ are looked for`);
    const document = yield* locate(target, from, reach, stamps);
    if (document === undefined && !isSurelyMeant) return undefined;
    if (++spent.imports > MOST_IMPORTS) return yield* Effect.fail(`only ${MOST_IMPORTS} imports are followed`);
    if (document === undefined) return yield* Effect.fail("there is no such file");
    if (included.has(document.realPath)) return undefined;
    const size = toBytes(document.text).length;
    if (spent.bytes + size > LIMITS.documentBytes) {
      return yield* Effect.fail(`the imports would add up to more than ${formatSize(LIMITS.documentBytes)}`);
    }
    spent.bytes += size;
    included.add(document.realPath);
    return document;
  });
  const follow = Effect.fnUntraced(function* (
    place: PassageImport["place"],
    written: string,
    target: string,
    from: Document,
  ) {
    // A line with spaces may as well be a sentence.
    const isSurelyMeant = place === "line" && SURELY_A_FILE.test(target) && !/[^\\] /.test(written.trim());
    const found = yield* Effect.result(admit(target, from.realPath, isSurelyMeant));
    if (Result.isFailure(found)) skipped.push({ written: written.trim(), reason: found.failure });
    const document = Result.getOrUndefined(found);
    return document && { place, written, path: document.realPath, imported: yield* passageOf(document) };
  });
  const passageOf: (document: Document) => Effect.Effect<Passage, never, Environment | Files> = Effect.fnUntraced(
    function* (document) {
      const text = document.text.replace(/^\s*\n/, "").trimEnd();
      const found = findImports(text);
      const pieces: Array<Passage["pieces"][number]> = [];
      for (const piece of found.pieces) {
        if (typeof piece === "string") pieces.push(piece);
        else pieces.push((yield* follow("line", piece.written, piece.target, document)) ?? piece.written);
      }
      const hasWords = pieces.some((piece) => typeof piece === "string" && piece.trim() !== "");
      for (const target of found.mentions) {
        const mentioned = yield* follow("mention", `@${target}`, target, document);
        if (mentioned !== undefined) pieces.push(mentioned);
      }
      return { key: hasWords ? keyOfFile(hasher, text) : undefined, pieces };
    },
  );
  return { passage: yield* passageOf(root), skipped };
});

/** Whether none of these files has changed. */
export function areUnchanged(files: Files["Service"], all: ReadonlyArray<Stamps>): Effect.Effect<boolean> {
  const paths = all.flatMap((stamps) => [...stamps.keys()]);
  const expected = all.flatMap((stamps) => [...stamps.values()]);
  return Effect.map(files.stamps(paths), (found) => found.every((stamp, index) => stamp === expected[index]));
}
