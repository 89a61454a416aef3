// The gates after a call: the audit of what it changed, and the reminder.
import * as Effect from "effect/Effect";
import { type Action, type Call, writtenTargets } from "../../../domain/call/tool-call.ts";
import { isCovered } from "../../../domain/gates/consent.ts";
import { bringsContent, gitCalls } from "../../../domain/gates/git-origin.ts";
import {
  breachNotice,
  breachSummary,
  descriptorsChanged,
  descriptorsIgnored,
  reminderText,
  type Reverted,
  unsureBreach,
  unsureNotice,
} from "../../../domain/gates/messages.ts";
import { isNamedBy } from "../../../domain/gates/named.ts";
import { violatedPaths, type Violation } from "../../../domain/gates/violation.ts";
import { baseName } from "../../../domain/paths/paths.ts";
import { printable } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { User } from "../../ports/user.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { AnyContract } from "../contracts/any-contract.ts";
import { Modules } from "../contracts/modules.ts";
import { judgeChanges, type Judging } from "../judge/judge.ts";
import { Breaches } from "./breaches.ts";
import { GitOrigin } from "./git-origin.ts";
import { HeldContracts, judgeInEach } from "./held-contracts.ts";
import { ANY_CONTENT, Verdicts } from "./verdicts.ts";

/** What a call that has already run did against the contracts. */
export interface Audit {
  /** The files that the agent put in breach. A change that may be the user's own is only in the notice. */
  readonly paths: ReadonlyArray<string>;
  /** The text for the model's result, once the caller knows what it could put back and where it saved the rest. */
  notice(reverted: Reverted | undefined): string;
  /** One line for the user, if there are `paths`. */
  readonly summary: string | undefined;
}

export const watchesShell: Effect.Effect<boolean, never, Settings> = Settings.useSync(
  ({ config }) => config.gates.shell !== "off",
);

export const needsAudit: Effect.Effect<boolean, Fault, AnyContract | Modules | Settings> = Effect.gen(function* () {
  if (!(yield* watchesShell)) return false;
  const view = yield* (yield* Modules).view();
  return yield* (yield* AnyContract).hasContracts(view, "call");
});

export const prepareAudit = Effect.fnUntraced(function* (
  action: Action,
): Effect.fn.Return<void, Fault, AnyContract | GitOrigin | HeldContracts | Modules | Settings> {
  const script = action._tag === "Shell" ? action.script : undefined;
  if ((script === undefined ? action._tag !== "Other" : script.readOnly) || !(yield* watchesShell)) return;
  yield* (yield* HeldContracts).watch(action);
  // Without a contract, git need not be asked. Searching for one pays only if the command brings content from git.
  if (script !== undefined && (!gitCalls(script).some(bringsContent) || (yield* needsAudit)))
    yield* (yield* GitOrigin).prepare(script);
});

const warnUser = (text: string): Effect.Effect<void, never, User> => User.use((user) => user.warn(printable(text)));

/** Whether the gates passed this very change before the call, so that it needs no audit. */
const wasPassed = (passed: Verdicts["Service"]["passed"], { action }: Call, { path, after }: ChangedFile): boolean => {
  const id = passed.get(path);
  const isOwn = action._tag !== "Other" && writtenTargets(action).some((target) => target.path === path);
  if (isOwn) passed.delete(path);
  return id !== undefined && (id === ANY_CONTENT ? isOwn : id === after?.blobId);
};

export const audit = Effect.fnUntraced(function* (
  call: Call,
  changes: ReadonlyArray<ChangedFile>,
  allowed: ReadonlyArray<Violation>,
): Effect.fn.Return<Audit | undefined, Fault, Breaches | GitOrigin | HeldContracts | Judging | User | Verdicts> {
  const anyContract = yield* AnyContract;
  const breaches = yield* Breaches;
  const gitOrigin = yield* GitOrigin;
  const held = yield* HeldContracts;
  const modules = yield* Modules;
  const { show, commands } = yield* Project;
  if (!(yield* watchesShell)) return undefined;
  const { counts, passed } = yield* Verdicts;
  const restored = yield* breaches.follow(changes);
  const open = changes.filter((change) => !wasPassed(passed, call, change) && !restored.has(change.path));
  const views = open.length === 0 ? [] : yield* held.views(held.before(call.action, changes));
  const judged = yield* judgeInEach(views, (view) => judgeChanges(view, open));
  // No checkpoint has recorded these changes to contracts and settings, so only the user can judge them.
  const { changed, ignored } = yield* held.hold(call.action, changes, allowed);
  if (changed.length > 0) yield* warnUser(descriptorsChanged(changed, show));
  if (ignored.length > 0) yield* warnUser(descriptorsIgnored(ignored, show));
  const isAllowed = isCovered(allowed);
  const found = judged.filter((violation) => !isAllowed(violation));
  breaches.forgive(allowed);
  if (changes.some(({ path }) => modules.isDescriptorName(baseName(path)))) anyContract.invalidate();
  if (found.length === 0) return undefined;
  const inBreach = new Set(violatedPaths(found));
  const suspects = open.filter(({ path }) => inBreach.has(path));
  const brought = yield* gitOrigin.brought(call.action._tag === "Shell" ? call.action.script : undefined, suspects);
  const unsure = new Set(open.flatMap(({ path, isUnsure }) => (isUnsure === true ? path : [])));
  const authorOf = ({ path }: Violation): "git" | "user" | "either" | "agent" => {
    if (brought.has(path)) return "git";
    if (modules.setsContracts(path) && !isNamedBy(call, path)) return "user";
    return unsure.has(path) ? "either" : "agent";
  };
  const { user, either, agent: violations = [] } = Object.groupBy(found, authorOf);
  if (user !== undefined) yield* warnUser(descriptorsChanged(violatedPaths(user), show));
  if (either !== undefined) yield* warnUser(unsureBreach(either, show, commands));
  const ofUnsure = either === undefined ? undefined : unsureNotice(either, show);
  if (violations.length === 0)
    return ofUnsure === undefined ? undefined : { paths: [], notice: () => ofUnsure, summary: undefined };
  yield* breaches.record(open, violations);
  counts.breaches++;
  return {
    paths: violatedPaths(violations),
    notice: (reverted) => [breachNotice(violations, reverted, show), ofUnsure ?? []].flat().join("\n\n"),
    summary: breachSummary(violations, show),
  };
});

export const reminder: Effect.Effect<string | undefined, Fault, Breaches | Project> = Effect.gen(function* () {
  const standing = yield* (yield* Breaches).takeUnreminded;
  return standing.length === 0 ? undefined : reminderText(standing, (yield* Project).show);
});
