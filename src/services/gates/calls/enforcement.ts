// The gates around a call: refusals before it, the audit after it, and the reminder.
import * as Effect from "effect/Effect";
import { bringsContent, gitCalls } from "../../../domain/gates/git-origin.ts";
import {
  breachNotice,
  breachSummary,
  reminderText,
  shellRefusal,
  writeRefusal,
} from "../../../domain/gates/messages.ts";
import type { Counts } from "../../../domain/gates/report.ts";
import { Lru } from "../../../domain/lru.ts";
import { baseName, parent } from "../../../domain/paths/paths.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Call } from "../../../domain/call/tool-call.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { makeBreaches } from "./breaches.ts";
import type { Gates } from "../gates.ts";
import { makeGitOrigin } from "./git-origin.ts";
import type { Judge, JudgeNeeds } from "../judge/judge.ts";
import type { View } from "../contracts/modules.ts";
import { makePlainWrites } from "./plain-writes.ts";
import { fileOf, versionOnDisk } from "../../project/versions.ts";

type Enforcement = Pick<Gates["Service"], "needsAudit" | "covers" | "checkWrite" | "checkShell" | "audit" | "reminder">;

const WRITES_UNDER_WAY = 64;
const ANY_CONTENT = "*";

export const makeEnforcement = Effect.fnUntraced(function* (
  judge: Judge,
  counts: Counts,
  tellOfFlaws: (view: View) => Effect.Effect<void>,
): Effect.fn.Return<Enforcement, never, JudgeNeeds> {
  const files = yield* Files;
  const hasher = yield* Hasher;
  const project = yield* Project;
  const watchesShell = (yield* Settings).config.gates.shell !== "off";
  const breaches = yield* makeBreaches(judge);
  const gitOrigin = yield* makeGitOrigin;
  const plainWrites = yield* makePlainWrites(judge, breaches);
  const { show } = project;
  /** The blob id that each recent write was passed with, so that its audit has nothing left to do. */
  const passed = new Lru<string, string>(WRITES_UNDER_WAY);

  const needsAudit = watchesShell
    ? Effect.flatMap(judge.modules.view(), (view) => judge.anyContract.hasContracts(view, "call"))
    : Effect.succeed(false);

  const covers = Effect.fnUntraced(
    function* (path: string) {
      return (yield* (yield* judge.modules.view()).chainAt(parent(path))).length > 0;
    },
    Effect.orElseSucceed(() => true),
  );

  const checkWrite: Enforcement["checkWrite"] = Effect.fnUntraced(function* (target, result) {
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
    const view = yield* judge.modules.view();
    const locked = yield* plainWrites.toTarget(view, target, after);
    const change = { path, before: yield* versionOnDisk(files, path), after };
    const violations = locked === undefined ? yield* judge.sourceGates.forChanges(view, [change])(change) : [locked];
    yield* tellOfFlaws(view);
    if (violations.length > 0) {
      counts.refusals++;
      return writeRefusal(violations, show);
    }
    if (id !== undefined) passed.set(path, id);
    return undefined;
  });

  const checkShell: Enforcement["checkShell"] = Effect.fnUntraced(function* (script) {
    const usesGit = gitCalls(script).some(bringsContent);
    if (!watchesShell) return undefined;
    if (script.writes.length === 0 && !usesGit) return yield* Effect.as(gitOrigin.prepare(script), undefined);
    const view = yield* judge.modules.view();
    for (const write of script.writes) {
      const violation = yield* plainWrites.ofShell(view, script, write);
      if (violation === undefined) continue;
      counts.refusals++;
      return shellRefusal(violation, write.by, yield* breaches.stands(violation.path), show);
    }
    yield* tellOfFlaws(view);
    if (!usesGit || (yield* judge.anyContract.hasContracts(view, "call"))) yield* gitOrigin.prepare(script);
    return undefined;
  });

  const wasPassed = ({ action }: Call, { path, after }: ChangedFile): boolean => {
    const id = passed.get(path);
    const isOwn = (action._tag === "Write" || action._tag === "Edit") && action.path === path;
    if (isOwn) passed.delete(path);
    return id !== undefined && (id === ANY_CONTENT ? isOwn : id === after?.blobId);
  };

  const audit: Enforcement["audit"] = Effect.fnUntraced(function* (call, changes) {
    if (!watchesShell) return undefined;
    const restored = yield* breaches.follow(changes);
    const open = changes.filter((change) => !wasPassed(call, change) && !restored.has(change.path));
    const found = open.length === 0 ? [] : yield* judge.changes(yield* judge.modules.view(changes), open);
    if (changes.some(({ path }) => judge.modules.isDescriptorName(baseName(path)))) judge.anyContract.invalidate();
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

  const reminder = Effect.map(breaches.takeUnreminded, (standing) =>
    standing.length === 0 ? undefined : reminderText(standing, show),
  );

  return { needsAudit, covers, checkWrite, checkShell, audit, reminder };
});
