// The gates before a call.
import * as Effect from "effect/Effect";
import type { Target } from "../../../domain/call/tool-call.ts";
import type { Amendment } from "../../../domain/gates/amendment.ts";
import { type Attempt, identityOf } from "../../../domain/gates/consent.ts";
import { shellRefusal, writeRefusal } from "../../../domain/gates/messages.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { decodeSaved, toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { fileOf, versionOnDisk } from "../../project/versions.ts";
import { Modules, type ContractView } from "../contracts/modules.ts";
import { Notices } from "../contracts/notices.ts";
import { type Judging } from "../judge/judge.ts";
import { sourceGatesFor } from "../judge/source-gates.ts";
import { amendmentsToPass } from "./amendments.ts";
import { watchesShell } from "./audit.ts";
import { Breaches } from "./breaches.ts";
import { HeldContracts, judgeInEach } from "./held-contracts.ts";
import { readonlyForShell, readonlyForTarget } from "./plain-writes.ts";
import { ANY_CONTENT, Verdicts } from "./verdicts.ts";
import { providerOf } from "../../ports/provider.ts";

/** What the contracts have against a call that has not run. The user may yet overrule it. */
export interface Objection {
  readonly violations: ReadonlyArray<Violation>;
  readonly attempt: Effect.Effect<Attempt, Fault>;
  /** It writes nothing but a descriptor or our settings, which only the user can allow. */
  readonly isOfDescriptor: boolean;
  /** The entries with which the contracts on the disk would let it pass; `undefined` if there are none such. */
  readonly amendments: Effect.Effect<ReadonlyArray<Amendment> | undefined, Fault>;
  /** Counts it as refused, and gives the text for the model. `closing` says how the user comes into it. */
  refuse(closing?: string): Effect.Effect<string>;
}

export const covers = Effect.fnUntraced(
  function* (files: ReadonlyArray<{ readonly path: string }>): Effect.fn.Return<boolean, Fault, Modules> {
    const view = yield* (yield* Modules).view();
    for (const { path } of files) if ((yield* view.chainAt(parent(path))).length > 0) return true;
    return false;
  },
  Effect.orElseSucceed(() => true),
);

function textOf(version: FileVersion | undefined): Effect.Effect<string | undefined, Fault> {
  return version === undefined ? Effect.undefined : Effect.map(version.bytes, (bytes) => bytes && decodeSaved(bytes));
}

const objection = Effect.fnUntraced(function* (
  known: Pick<Objection, "violations" | "attempt" | "amendments">,
  refusal: (closing: string | undefined) => string,
): Effect.fn.Return<Objection, never, Modules | Verdicts> {
  const modules = yield* Modules;
  const { counts } = yield* Verdicts;
  return {
    ...known,
    isOfDescriptor: known.violations.every(({ path }) => modules.setsContracts(path)),
    refuse: (closing) =>
      Effect.sync(() => {
        counts.refusals++;
        return refusal(closing);
      }),
  };
});

/** A file that a call will write or remove. */
export interface PlannedWrite {
  readonly target: Target;
  /** Gives the text that will be written, or `undefined` if that cannot be told. It runs only if the verdict depends on it. */
  readonly result: Effect.Effect<string | undefined, Fault> | "removed";
}

const plannedChange = Effect.fnUntraced(function* ({ target, result }: PlannedWrite) {
  const hasher = yield* Hasher;
  let id: string | undefined = ANY_CONTENT;
  const bytesOf = (text: string | undefined): Uint8Array | undefined => {
    const bytes = text === undefined ? undefined : toBytes(text);
    id = bytes && hasher.blobId(bytes);
    return bytes;
  };
  const after = result === "removed" ? undefined : fileOf(yield* Effect.cached(Effect.map(result, bytesOf)));
  const change: ChangedFile = { path: target.path, before: yield* versionOnDisk(yield* Files, target.path), after };
  return { target, change, judgedId: () => (result === "removed" ? undefined : id) };
});

const attemptAt = Effect.fnUntraced(function* ({ path, before, after }: ChangedFile) {
  return { path, before: (yield* textOf(before)) ?? "", after: after === undefined ? "" : yield* textOf(after) };
});

export const checkWrites = Effect.fnUntraced(function* (
  writes: ReadonlyArray<PlannedWrite>,
): Effect.fn.Return<Objection | undefined, Fault, Breaches | HeldContracts | Judging | Notices | Verdicts> {
  const breaches = yield* Breaches;
  const { show } = yield* Project;
  const { passed } = yield* Verdicts;
  for (const { target } of writes) passed.delete(target.path);
  const planned = yield* Effect.forEach(writes, plannedChange);
  const changes = planned.map(({ change }) => change);
  const open = yield* Effect.filter(planned, ({ change: { path, after } }) =>
    Effect.map(breaches.wouldRestore(path, after), (restores) => !restores),
  );
  if (open.length === 0) return undefined;
  const notices = yield* Notices;
  const judge = Effect.fnUntraced(function* (view: ContractView) {
    const judgeSource = yield* sourceGatesFor(view, changes);
    const found: Array<Violation> = [];
    for (const { target, change } of open) {
      const locked = yield* readonlyForTarget(view, target, change.after);
      if (locked !== undefined) found.push(locked);
      // A readonly file is judged further, or a yes to writing it would also let its new exports and imports through.
      if (locked?.rule !== "generated") found.push(...(yield* judgeSource(change)));
    }
    yield* notices.tellOfFlaws(view);
    return found;
  });
  const violations = yield* judgeInEach(yield* (yield* HeldContracts).views(), judge);
  if (violations.length === 0) {
    for (const { target, judgedId } of open) {
      const id = judgedId();
      if (id !== undefined) passed.set(target.path, id);
    }
    return undefined;
  }
  const refused = open.filter(({ target }) => violations.some(({ path }) => path === target.path));
  const attempt = Effect.map(
    Effect.forEach(refused.length > 0 ? refused : open, ({ change }) => attemptAt(change)),
    (files): Attempt => ({ _tag: "Files", files }),
  );
  const amendments = (yield* providerOf<Judging>())(amendmentsToPass(changes, violations));
  return yield* objection({ violations, attempt, amendments }, (closing) => writeRefusal(violations, show, closing));
});

export const checkShell = Effect.fnUntraced(function* (
  command: string,
  script: ShellScript,
): Effect.fn.Return<Objection | undefined, Fault, Breaches | HeldContracts | Judging | Notices | Verdicts> {
  const breaches = yield* Breaches;
  const notices = yield* Notices;
  const { show } = yield* Project;
  if (script.writes.length === 0 || !(yield* watchesShell)) return undefined;
  let first: { readonly by: string; readonly mayRestore: boolean } | undefined;
  const judge = Effect.fnUntraced(function* (view: ContractView) {
    const found = new Map<string, Violation>();
    for (const write of script.writes) {
      for (const violation of yield* readonlyForShell(view, script, write)) {
        first ??= { by: write.by, mayRestore: yield* breaches.stands(violation.path) };
        found.set(identityOf(violation), violation);
      }
    }
    yield* notices.tellOfFlaws(view);
    return [...found.values()];
  });
  const violations = yield* judgeInEach(yield* (yield* HeldContracts).views(), judge);
  const cause = first;
  if (cause === undefined) return undefined;
  const attempt = Effect.succeed({ _tag: "Command", command } as const);
  return yield* objection({ violations, attempt, amendments: Effect.undefined }, (closing) =>
    shellRefusal(violations, cause, show, closing),
  );
});
