// Which program last wrote each ignored file, so that a test report which is written again makes no checkpoint.
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { type PathChange, entryKey } from "../../../domain/checkpoints/entry.ts";
import { child } from "../../../domain/paths/paths.ts";
import { toBytes } from "../../../domain/text/text.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import { Store } from "../store/store.ts";
import { textOrNone } from "../../project/peek.ts";

const MOST_REMEMBERED = 40_000;
const DIGEST_LENGTH = 16;
const decode = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Array(Schema.String)));

export interface Outputs {
  /** Tells whether one of `programs` left a change's path as the change found it. */
  wroteLast(programs: ReadonlyArray<string>): Effect.Effect<(change: PathChange) => boolean>;
  note(programs: ReadonlyArray<string>, changes: ReadonlyArray<PathChange>): Effect.Effect<void>;
  /** Keeps them for the next session. If that fails, a report makes one more checkpoint. */
  readonly save: Effect.Effect<void>;
}

/** It holds only digests of a program, a path and a content, so the file names no command. */
export const makeOutputs: Effect.Effect<Outputs, never, Files | Hasher | Store> = Effect.gen(function* () {
  const [files, hasher] = [yield* Files, yield* Hasher];
  const file = child((yield* Store).directory, "outputs.json");
  const read = Effect.map(textOrNone(files, file), (text) => new Set(Option.getOrUndefined(decode(text))));
  const known = yield* Effect.cached(read);
  const digestOf = (program: string, path: string, state: PathChange["after"]): string =>
    hasher.blobId(JSON.stringify([program, path, entryKey(state)])).slice(0, DIGEST_LENGTH);
  let isSaved = true;
  return {
    wroteLast: Effect.fnUntraced(function* (programs) {
      const digests = yield* known;
      return ({ path, before }: PathChange) => programs.some((program) => digests.has(digestOf(program, path, before)));
    }),
    note: Effect.fnUntraced(function* (programs, changes) {
      const digests = yield* known;
      for (const { path, before, after } of changes) {
        for (const program of programs) {
          digests.delete(digestOf(program, path, before));
          if (after !== undefined) digests.add(digestOf(program, path, after));
          isSaved = false;
        }
      }
    }),
    save: Effect.gen(function* () {
      if (isSaved) return;
      isSaved = true;
      const latest = [...(yield* known)].slice(-MOST_REMEMBERED);
      yield* Effect.ignore(files.write(file, toBytes(JSON.stringify(latest)), { mode: 0o600 }));
    }),
  };
});
