// The gates around a call: refusals before it, the audit after it, and the reminder.
import * as Effect from "effect/Effect";
import type { Call, Target } from "../../../domain/call/tool-call.ts";
import { bringsContent, gitCalls } from "../../../domain/gates/git-origin.ts";
import {
  breachNotice,
  breachSummary,
  reminderText,
  shellRefusal,
  writeRefusal,
} from "../../../domain/gates/messages.ts";
import { baseName, parent } from "../../../domain/paths/paths.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { fileOf, versionOnDisk } from "../../project/versions.ts";
import { AnyContract } from "../contracts/any-contract.ts";
import { Modules } from "../contracts/modules.ts";
import { Notices } from "../contracts/notices.ts";
import { judgeChanges, type Judging } from "../judge/judge.ts";
import { sourceGatesFor } from "../judge/source-gates.ts";
import { Breaches } from "./breaches.ts";
import { GitOrigin } from "./git-origin.ts";
import { readonlyForShell, readonlyForTarget } from "./plain-writes.ts";
import { Verdicts } from "./verdicts.ts";

/** What a call that has already run did against the contracts. */
export interface Audit {
  /** The files in breach. */
  readonly paths: ReadonlyArray<string>;
  /** The text for the model's result, once the caller knows what it could put back and where it saved the rest. */
  notice(reverted: { readonly paths: ReadonlyArray<string>; readonly savedAs: string } | undefined): string;
  /** The same in a line, for the user. */
  readonly summary: string;
}

const ANY_CONTENT = "*";

const watchesShell = Settings.useSync(({ config }) => config.gates.shell !== "off");

export const needsAudit: Effect.Effect<boolean, Fault, AnyContract | Modules | Settings> = Effect.gen(function* () {
  if (!(yield* watchesShell)) return false;
  const view = yield* (yield* Modules).view();
  return yield* (yield* AnyContract).hasContracts(view, "call");
});

export const covers = Effect.fnUntraced(
  function* (path: string): Effect.fn.Return<boolean, Fault, Modules> {
    const view = yield* (yield* Modules).view();
    return (yield* view.chainAt(parent(path))).length > 0;
  },
  Effect.orElseSucceed(() => true),
);

export const checkWrite = Effect.fnUntraced(function* (
  target: Target,
  result: Effect.Effect<string | undefined, Fault>,
): Effect.fn.Return<string | undefined, Fault, Breaches | Hasher | Judging | Notices | Verdicts> {
  const breaches = yield* Breaches;
  const files = yield* Files;
  const hasher = yield* Hasher;
  const modules = yield* Modules;
  const notices = yield* Notices;
  const { show } = yield* Project;
  const { counts, passed } = yield* Verdicts;
  const { path } = target;
  let id: string | undefined = ANY_CONTENT;
  const content = Effect.map(result, (text) => {
    const bytes = text === undefined ? undefined : toBytes(text);
    id = bytes && hasher.blobId(bytes);
    return bytes;
  });
  const after = fileOf(yield* Effect.cached(content));
  passed.delete(path);
  if (yield* breaches.wouldRestore(path, after)) return undefined;
  const view = yield* modules.view();
  const locked = yield* readonlyForTarget(view, target, after);
  const change = { path, before: yield* versionOnDisk(files, path), after };
  const violations = locked === undefined ? yield* (yield* sourceGatesFor(view, [change]))(change) : [locked];
  yield* notices.tellOfFlaws(view);
  if (violations.length > 0) {
    counts.refusals++;
    return writeRefusal(violations, show);
  }
  if (id !== undefined) passed.set(path, id);
  return undefined;
});

export const checkShell = Effect.fnUntraced(function* (
  script: ShellScript,
): Effect.fn.Return<string | undefined, Fault, Breaches | GitOrigin | Judging | Notices | Settings | Verdicts> {
  const anyContract = yield* AnyContract;
  const breaches = yield* Breaches;
  const gitOrigin = yield* GitOrigin;
  const modules = yield* Modules;
  const notices = yield* Notices;
  const { show } = yield* Project;
  const { counts } = yield* Verdicts;
  const usesGit = gitCalls(script).some(bringsContent);
  if (!(yield* watchesShell)) return undefined;
  if (script.writes.length === 0 && !usesGit) return yield* Effect.as(gitOrigin.prepare(script), undefined);
  const view = yield* modules.view();
  for (const write of script.writes) {
    const violation = yield* readonlyForShell(view, script, write);
    if (violation === undefined) continue;
    counts.refusals++;
    return shellRefusal(violation, write.by, yield* breaches.stands(violation.path), show);
  }
  yield* notices.tellOfFlaws(view);
  if (!usesGit || (yield* anyContract.hasContracts(view, "call"))) yield* gitOrigin.prepare(script);
  return undefined;
});

const wasPassed = (passed: Verdicts["Service"]["passed"], { action }: Call, { path, after }: ChangedFile): boolean => {
  const id = passed.get(path);
  const isOwn = (action._tag === "Write" || action._tag === "Edit") && action.path === path;
  if (isOwn) passed.delete(path);
  return id !== undefined && (id === ANY_CONTENT ? isOwn : id === after?.blobId);
};

export const audit = Effect.fnUntraced(function* (
  call: Call,
  changes: ReadonlyArray<ChangedFile>,
): Effect.fn.Return<Audit | undefined, Fault, Breaches | GitOrigin | Judging | Settings | Verdicts> {
  const anyContract = yield* AnyContract;
  const breaches = yield* Breaches;
  const gitOrigin = yield* GitOrigin;
  const modules = yield* Modules;
  const { show } = yield* Project;
  if (!(yield* watchesShell)) return undefined;
  const { counts, passed } = yield* Verdicts;
  const restored = yield* breaches.follow(changes);
  const open = changes.filter((change) => !wasPassed(passed, call, change) && !restored.has(change.path));
  const found = open.length === 0 ? [] : yield* judgeChanges(yield* modules.view(changes), open);
  if (changes.some(({ path }) => modules.isDescriptorName(baseName(path)))) anyContract.invalidate();
  if (found.length === 0) return undefined;
  const suspects = new Set(found.map(({ path }) => path));
  const script = call.action._tag === "Shell" ? call.action.script : undefined;
  const brought = yield* gitOrigin.brought(
    script,
    open.filter(({ path }) => suspects.has(path)),
  );
  const violations = found.filter(({ path }) => !brought.has(path));
  if (violations.length === 0) return undefined;
  yield* breaches.record(open, violations);
  counts.breaches++;
  return {
    paths: [...suspects].filter((path) => !brought.has(path)),
    notice: (reverted) => breachNotice(violations, reverted, show),
    summary: breachSummary(violations, show),
  };
});

export const reminder: Effect.Effect<string | undefined, Fault, Breaches | Project> = Effect.gen(function* () {
  const standing = yield* (yield* Breaches).takeUnreminded;
  return standing.length === 0 ? undefined : reminderText(standing, (yield* Project).show);
});
