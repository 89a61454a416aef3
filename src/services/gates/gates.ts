import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Action, Call } from "../../domain/call/tool-call.ts";
import type { Violation } from "../../domain/gates/violation.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import type { Fault } from "../ports/fault.ts";
import type { User } from "../ports/user.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import { type Audit, audit, needsAudit, prepareAudit, reminder } from "./calls/audit.ts";
import { type Breaches, breachesLayer } from "./calls/breaches.ts";
import { checkShell, checkWrites, covers, type Objection, type PlannedWrite } from "./calls/enforcement.ts";
import { type GitOrigin, gitOriginLayer } from "./calls/git-origin.ts";
import { HeldContracts, heldContractsLayer } from "./calls/held-contracts.ts";
import { type Verdicts, verdictsLayer } from "./calls/verdicts.ts";
import { type Notices, noticesLayer } from "./contracts/notices.ts";
import { type Judging, judging } from "./judge/judge.ts";
import { promptSection, contractsReport, start, gatesSummary } from "./overview.ts";
import { providerOf } from "../ports/provider.ts";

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
    /** Whether a contract applies to any of these files. It is true on doubt. */
    covers(files: ReadonlyArray<{ readonly path: string }>): Effect.Effect<boolean>;
    /** Judges a write, an edit, or the files of a patch as one change. */
    checkWrites(writes: ReadonlyArray<PlannedWrite>): Effect.Effect<Objection | undefined, Fault>;
    checkShell(command: string, script: ShellScript): Effect.Effect<Objection | undefined, Fault>;
    /** Just before a call runs: notes the contracts and the state of git, which `audit` may have to know. */
    prepareAudit(action: Action): Effect.Effect<void, Fault>;
    /**
     * Judges what a call changed, by the contracts as they were before it. It is called for writes and edits too, and
     * when no change was recorded. The user has said yes to the `allowed` violations.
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
>()("pi-belay/Gates") {}

const make = Effect.gen(function* () {
  const provided = yield* providerOf<Judging | Breaches | GitOrigin | HeldContracts | Notices | User | Verdicts>();
  return Gates.of({
    start: provided(start),
    beginRun: provided(HeldContracts.useSync((held) => held.release())),
    promptSection: provided(promptSection),
    needsAudit: provided(needsAudit),
    covers: (files) => provided(covers(files)),
    checkWrites: (writes) => provided(checkWrites(writes)),
    checkShell: (command, script) => provided(checkShell(command, script)),
    prepareAudit: (action) => provided(prepareAudit(action)),
    audit: (call, changes, allowed = []) => provided(audit(call, changes, allowed)),
    reminder: provided(reminder),
    report: (path) => provided(contractsReport(path)),
    summary: provided(gatesSummary),
  });
});

export const gatesLayer = Layer.effect(Gates, make).pipe(
  Layer.provide([breachesLayer, gitOriginLayer, noticesLayer, verdictsLayer]),
  Layer.provide(heldContractsLayer),
  Layer.provide(judging),
);
