// What the ports' contracts are written with. It needs no test runner.
import { randomBytes } from "node:crypto";
import { inspect, isDeepStrictEqual } from "node:util";
import * as Cause from "effect/Cause";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import { child } from "../../../domain/paths/paths.ts";
import { messageOf } from "../../../domain/text/thrown.ts";
import { type FileError, Files } from "../../../services/ports/files.ts";

/** The message names the check, and what the port gave in place of what it must give. */
export class ContractError extends Data.TaggedError("ContractError")<{ readonly message: string }> {}

export interface ContractCheck<Ports> {
  readonly name: string;
  /** `directory` exists behind the ports. What is in it stays as it is. */
  run(directory: string): Effect.Effect<void, ContractError, Ports>;
}

export function contractCheck<Ports>(
  name: string,
  body: (directory: string) => Effect.Effect<void, unknown, Ports>,
): ContractCheck<Ports> {
  const named = (cause: Cause.Cause<unknown>): ContractError =>
    new ContractError({ message: `${name}: ${messageOf(Cause.squash(cause))}` });
  return { name, run: (directory) => Effect.suspend(() => body(directory)).pipe(Effect.catchCause(named)) };
}

export function expectSame(what: string, actual: unknown, expected: unknown): Effect.Effect<void, ContractError> {
  if (isDeepStrictEqual(actual, expected)) return Effect.void;
  const show = (value: unknown): string => inspect(value, { depth: 4, breakLength: Infinity, maxStringLength: 200 });
  return new ContractError({ message: `${what} must be ${show(expected)}, but is ${show(actual)}` });
}

export function expectFault<Reason extends string, Ports>(
  what: string,
  call: Effect.Effect<unknown, { readonly reason: Reason }, Ports>,
  expected: Reason,
): Effect.Effect<void, ContractError, Ports> {
  return Effect.matchEffect(call, {
    onFailure: ({ reason }) => expectSame(`the reason why ${what} fails`, reason, expected),
    onSuccess: () => new ContractError({ message: `${what} must fail with the reason '${expected}', but succeeds` }),
  });
}

/** The port is on trial, so a link is never taken for a directory on the word of one method alone. */
const removeAll = Effect.fnUntraced(function* (
  files: Files["Service"],
  path: string,
): Effect.fn.Return<void, FileError> {
  const isLink = yield* Effect.isSuccess(files.readLink(path));
  if (isLink || (yield* files.lstat(path))?.kind !== "directory") return yield* files.remove(path);
  for (const { name } of yield* files.list(path)) {
    if (!/^\.{0,2}$|\//.test(name)) yield* Effect.ignore(removeAll(files, child(path, name)));
  }
  yield* files.removeDirectory(path);
});

/** Runs `body` in a new directory below `parent`, which it removes afterwards. */
export const inScratch = Effect.fnUntraced(function* <Ports>(
  parent: string,
  body: (scratch: string) => Effect.Effect<void, unknown, Ports>,
): Effect.fn.Return<void, unknown, Files | Ports> {
  const files = yield* Files;
  const scratch = child(yield* files.realPath(parent), `belay-check-${randomBytes(6).toString("hex")}`);
  yield* files.makeDirectory(scratch);
  yield* Effect.ensuring(body(scratch), Effect.ignoreCause(removeAll(files, scratch)));
});
