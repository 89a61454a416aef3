// Reads a rule or a context file with the files that it imports, and remembers how to tell that one has changed.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { LIMITS } from "../../domain/limits.ts";
import { isWithin, parent, resolve } from "../../domain/paths/paths.ts";
import { type Passage, splitImports } from "../../domain/rules/passage.ts";
import { decodeSaved, formatSize, fromBytes, toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";

export interface Reach {
  /** Nothing outside this directory is read. `name` is what messages call it. */
  readonly fence: { readonly directory: string; readonly name: string } | undefined;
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

const MOST_IMPORTS = 100;
/** Other lines that start with `@` may as well be a decorator, a handle or a package. */
const SURELY_A_FILE = /^[.~]{0,2}\/|\.(?:mdc?|txt)$/i;

export const unreadable = ({ message, path }: FileError): string =>
  `it cannot be read: ${message.replace(`${path}: `, "")}`;

export function outside({ fence }: Reach, realPath: string): string | undefined {
  return fence === undefined || isWithin(fence.directory, realPath) ? undefined : `it leads outside ${fence.name}`;
}

function cut(text: string, most: number, fileSize: number): string {
  const bytes = toBytes(text);
  if (bytes.length <= most) return text;
  const kept = fromBytes(bytes.subarray(0, most)).replace(/\uFFFD$/, "");
  return `${kept}\n[rules: cut at ${formatSize(most)} of ${formatSize(fileSize)}. Read the file for the rest.]`;
}

export function keyOf(hasher: Hasher["Service"], text: string): string {
  return hasher.blobId(text.trim()).slice(0, 16);
}

/** `undefined` where there is no such file. The failure is the reason why it is skipped. */
export const readDocument: (
  path: string,
  reach: Reach,
  stamps: Stamps,
) => Effect.Effect<Document | undefined, string, Files> = Effect.fnUntraced(
  function* (path: string, reach: Reach, stamps: Stamps) {
    const files = yield* Files;
    stamps.set(path, (yield* files.stamps([path])).join());
    const info = yield* files.stat(path);
    if (info === undefined || info.kind === "directory") return undefined;
    const realPath = yield* files.realPath(path);
    const { cutAt } = reach;
    const refusal = outside(reach, realPath);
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

const locate = Effect.fnUntraced(function* (target: string, from: string, reach: Reach, stamps: Stamps) {
  const { home } = yield* Environment;
  const starts = reach.base === undefined ? [parent(from)] : [parent(from), reach.base];
  const paths = target.startsWith("~/") ? [resolve(home, target.slice(2))] : starts.map((at) => resolve(at, target));
  for (const path of paths) {
    const document = yield* readDocument(path, reach, stamps);
    if (document !== undefined) return document;
  }
  return SURELY_A_FILE.test(target) ? yield* Effect.fail("there is no such file") : undefined;
});

export const expandImports: (
  root: Document,
  reach: Reach,
  stamps: Stamps,
) => Effect.Effect<Expansion, never, Environment | Files | Hasher> = Effect.fnUntraced(function* (root, reach, stamps) {
  const hasher = yield* Hasher;
  const skipped: Array<Expansion["skipped"][number]> = [];
  const included = new Set([root.realPath]);
  let tried = 0;
  let bytes = 0;
  const admit = Effect.fnUntraced(function* (target: string, from: string) {
    if (++tried > MOST_IMPORTS) {
      return tried > MOST_IMPORTS + 1 ? undefined : yield* Effect.fail(`only ${MOST_IMPORTS} imports are followed`);
    }
    const document = yield* locate(target, from, reach, stamps);
    if (document === undefined || included.has(document.realPath)) return undefined;
    const size = toBytes(document.text).length;
    if (bytes + size > LIMITS.documentBytes) {
      return yield* Effect.fail(`the imports would add up to more than ${formatSize(LIMITS.documentBytes)}`);
    }
    bytes += size;
    included.add(document.realPath);
    return document;
  });
  const passageOf: (document: Document) => Effect.Effect<Passage, never, Environment | Files> = Effect.fnUntraced(
    function* (document) {
      const text = document.text.replace(/^\s*\n/, "").trimEnd();
      const pieces: Array<Passage["pieces"][number]> = [];
      for (const piece of splitImports(text)) {
        if (typeof piece === "string") {
          pieces.push(piece);
          continue;
        }
        const { written, target } = piece;
        const found = yield* Effect.result(admit(target, document.realPath));
        if (Result.isFailure(found)) skipped.push({ written: written.trim(), reason: found.failure });
        const imported = Result.getOrUndefined(found);
        pieces.push(imported === undefined ? written : { written, imported: yield* passageOf(imported) });
      }
      const hasWords = pieces.some((piece) => typeof piece === "string" && piece.trim() !== "");
      return { key: hasWords ? keyOf(hasher, text) : undefined, pieces };
    },
  );
  return { passage: yield* passageOf(root), skipped };
});

/** Whether none of these files has changed. */
export function areUnchanged(files: Files["Service"], all: ReadonlyArray<Stamps>): Effect.Effect<boolean> {
  const paths: Array<string> = [];
  const expected: Array<string> = [];
  for (const stamps of all) {
    paths.push(...stamps.keys());
    expected.push(...stamps.values());
  }
  return Effect.map(files.stamps(paths), (found) => found.every((stamp, index) => stamp === expected[index]));
}
