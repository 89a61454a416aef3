import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Action, Call } from "../../domain/call/tool-call.ts";
import type { Violation } from "../../domain/gates/violation.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import { Environment } from "../ports/environment.ts";
import type { Fault } from "../ports/fault.ts";
import type { Files } from "../ports/files.ts";
import type { Git } from "../ports/git.ts";
import { Hasher } from "../ports/hasher.ts";
import { User } from "../ports/user.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import type { ProjectFiles } from "../project/project-files.ts";
import type { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import type { Warnings } from "../session/warnings.ts";
import type { Sources } from "../source/sources.ts";
import { type Audit, audit, needsAudit, prepareAudit, reminder } from "./calls/audit.ts";
import { Breaches } from "./calls/breaches.ts";
import { checkShell, checkWrites, covers, type PlannedWrite } from "./calls/enforcement.ts";
import { GitOrigin } from "./calls/git-origin.ts";
import { HeldContracts } from "./calls/held-contracts.ts";
import type { Objection } from "./calls/objection.ts";
import { Verdicts } from "./calls/verdicts.ts";
import { Notices } from "./contracts/notices.ts";
import { JUDGING, judging } from "./judge/judge.ts";
import { promptSection, report, start, summary } from "./overview.ts";
import { providerOf } from "./provider.ts";

/** Module contracts. A refusal is the text for the model, and starts with `gate:`. */
export class Gates extends Context.Service<
  Gates,
  {
    /** Scans for descriptors and tells the user of their problems. The caller runs it in the background. */
    readonly start: Effect.Effect<void, Fault>;
    /** The user has sent a prompt. Contracts that a command has changed no longer hold in their old form. */
    readonly beginRun: Effect.Effect<void>;
    readonly promptSection: Effect.Effect<string | undefined, Fault>;
    /** Whether the project has a contract that a call could break unseen. */
    readonly needsAudit: Effect.Effect<boolean, Fault>;
    /** Whether any contract applies to the path. It is true on doubt. */
    covers(path: string): Effect.Effect<boolean>;
    /** Judges a write, an edit, or the files of a patch as one change. */
    checkWrites(writes: ReadonlyArray<PlannedWrite>): Effect.Effect<Objection | undefined, Fault>;
    checkShell(command: string, script: ShellScript): Effect.Effect<Objection | undefined, Fault>;
    /** Just before a call runs: notes the contracts and the state of git, which `audit` may have to know. */
    prepareAudit(action: Action): Effect.Effect<void, Fault>;
    /**
     * Judges what a call changed, by the contracts as they were before it. It is called for writes and edits too, and
     * when no change was recorded.
     * The user has said yes to the `allowed` violations.
     */
    audit(
      call: Call,
      changes: ReadonlyArray<ChangedFile>,
      allowed?: ReadonlyArray<Violation>,
    ): Effect.Effect<Audit | undefined, Fault>;
    /** For the model as a run is about to end: the breaches that still stand and that it was not yet reminded of. */
    readonly reminder: Effect.Effect<string | undefined, Fault>;
    /** The lines of `/gates [path]`. The path is absolute, or relative to the launch directory. */
    report(path?: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string, Fault>;
  }
>()("pi-belay/Gates") {
  static readonly layer: Layer.Layer<
    Gates,
    never,
    Environment | Files | Git | Hasher | Project | ProjectFiles | Settings | Sources | User | Warnings
  > = Layer.effect(
    Gates,
    Effect.gen(function* () {
      const provide = yield* providerOf(
        ...JUDGING,
        Breaches,
        Environment,
        GitOrigin,
        Hasher,
        HeldContracts,
        Notices,
        Settings,
        User,
        Verdicts,
      );
      return Gates.of({
        start: provide(start),
        beginRun: provide(HeldContracts.useSync((held) => held.release())),
        promptSection: provide(promptSection),
        needsAudit: provide(needsAudit),
        covers: (path) => provide(covers(path)),
        checkWrites: (writes) => provide(checkWrites(writes)),
        checkShell: (command, script) => provide(checkShell(command, script)),
        prepareAudit: (action) => provide(prepareAudit(action)),
        audit: (call, changes, allowed = []) => provide(audit(call, changes, allowed)),
        reminder: provide(reminder),
        report: (path) => provide(report(path)),
        summary: provide(summary),
      });
    }),
  ).pipe(
    Layer.provide([Breaches.layer, GitOrigin.layer, Notices.layer, Verdicts.layer]),
    Layer.provide(HeldContracts.layer),
    Layer.provide(judging),
  );
}
