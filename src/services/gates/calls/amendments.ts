// Finding the entries that would let a change pass, by trying them.
import * as Effect from "effect/Effect";
import { amend, type Amendment, amendmentsFor } from "../../../domain/gates/amendment.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { fileOf } from "../../project/versions.ts";
import { Modules } from "../contracts/modules.ts";
import { judgeChanges, type Judging } from "../judge/judge.ts";

/** The descriptors on the disk as they would be with these entries; `undefined` if one of them cannot take its own. */
export const amendedDescriptors = Effect.fnUntraced(function* (
  amendments: ReadonlyArray<Amendment>,
): Effect.fn.Return<Map<string, Uint8Array> | undefined, Fault, Files> {
  const files = yield* Files;
  const descriptors = new Map<string, Uint8Array>();
  for (const amendment of amendments) {
    const bytes = amend(descriptors.get(amendment.file) ?? (yield* files.read(amendment.file)), amendment);
    if (bytes === undefined) return undefined;
    descriptors.set(amendment.file, bytes);
    yield* Effect.yieldNow;
  }
  return descriptors;
});

/** A violation names only the first module that refuses, so each round of entries may bring the next one to light. */
export const amendmentsToPass = Effect.fnUntraced(function* (
  changes: ReadonlyArray<ChangedFile>,
  violations: ReadonlyArray<Violation>,
): Effect.fn.Return<ReadonlyArray<Amendment> | undefined, Fault, Judging> {
  const modules = yield* Modules;
  const names = new Set(violations.map(({ name }) => name));
  const found = new Map<string, Amendment>();
  for (let left = violations; left.length > 0;) {
    const known = found.size;
    for (const violation of left) {
      const amendments = names.has(violation.name) ? amendmentsFor(violation) : undefined;
      if (amendments === undefined) return undefined;
      for (const amendment of amendments) found.set(JSON.stringify(amendment), amendment);
    }
    const descriptors = found.size > known ? yield* amendedDescriptors([...found.values()]) : undefined;
    if (descriptors === undefined) return undefined;
    // A view takes a descriptor as it was `before` a change, which serves for any other content too.
    const undone = [...descriptors].map(([path, bytes]) => ({ path, before: fileOf(Effect.succeed(bytes)) }));
    left = yield* judgeChanges(yield* modules.view({ undone }), changes);
  }
  return [...found.values()];
});
