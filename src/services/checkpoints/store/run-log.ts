// Writes one run into the journal, while checkpoints are switched on.
import * as Effect from "effect/Effect";
import type { Evidence } from "../../../domain/checkpoints/record/evidence.ts";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import type { JournalRecord } from "../../../domain/checkpoints/store/journal.ts";
import type { RecordedStep } from "../../../domain/checkpoints/store/segments.ts";
import { Settings } from "../../project/settings.ts";
import { Journals } from "./journals.ts";
import type { GitStep } from "../../../domain/checkpoints/git/state.ts";

const PROMPT_LENGTH = 200;
const MOST_WRITES = 50;

export interface RunLog {
  readonly id: string;
  /**
   * Gives the call's number. `targets` and `rescued` hold only `before`, and `wide` comes with a call around which the
   * project is looked at. A run with no call leaves no trace, not even its prompt.
   */
  call(
    storeId: string | undefined,
    targets: ReadonlyArray<PathChange>,
    rescued: ReadonlyArray<PathChange>,
    wide?: { readonly caption: string; readonly evidence: Evidence },
  ): Effect.Effect<number>;
  hasCalls(): boolean;
  step(step: RecordedStep): Effect.Effect<void>;
  git(step: GitStep): Effect.Effect<void>;
  /** Ends a call, with the changes of its target. */
  end(call: number, step: RecordedStep): Effect.Effect<void>;
  /** What somebody else changed between calls. Only the recovery of a call that never ends needs it. */
  drift(changes: ReadonlyArray<PathChange>): Effect.Effect<void>;
  readonly blind: Effect.Effect<void>;
  /** A command of the run installs or removes packages. */
  noteInstall(): void;
  finish(): Effect.Effect<void>;
}

/** `parent` is the run that this process works for, as a subagent. */
export const beginRunLog = Effect.fnUntraced(function* (
  prompt: string,
  parent: string | undefined,
): Effect.fn.Return<RunLog, never, Journals | Settings> {
  const journals = yield* Journals;
  const settings = yield* Settings;
  const run = yield* journals.newId;
  const startedAt = journals.now();
  const recordedCalls = new Set<number>();
  let declaredIn: string | undefined;
  let calls = 0;
  let isBlind = false;
  let installs: true | undefined;
  /** A step could not be written. The next call then stays unended, so that undo knows of the gap. */
  let hasGap = false;
  const note = (record: JournalRecord): Effect.Effect<void> =>
    settings.isOn("checkpoints") ? journals.note(record) : Effect.void;

  return {
    id: run,
    call: Effect.fnUntraced(function* (storeId, targets, rescued, wide) {
      const call = ++calls;
      if (!settings.isOn("checkpoints")) return call;
      if (declaredIn !== storeId)
        yield* note({ t: "run", at: startedAt, run, prompt: prompt.trim().slice(0, PROMPT_LENGTH), parent });
      declaredIn = storeId;
      recordedCalls.add(call);
      const claimed = wide === undefined ? [] : [...wide.evidence.writes, ...wide.evidence.aimed];
      const writes = claimed.length === 0 ? undefined : claimed.slice(0, MOST_WRITES);
      const confined = (wide?.evidence.isConfined === true && claimed.length <= MOST_WRITES) || undefined;
      const ofCommand = { wide: wide !== undefined, writes, confined, command: wide?.caption };
      yield* note({ t: "call", at: journals.now(), run, call, ...ofCommand, changes: [...targets, ...rescued] });
      // The rescued copies are on the disk by now, and are of use only with the record that names them.
      if (rescued.some(({ before }) => before?.kind === "file")) yield* journals.flush;
      return call;
    }),
    hasCalls: () => calls > 0,
    step: Effect.fnUntraced(function* (step) {
      if (step.changes.length === 0 || !settings.isOn("checkpoints")) return;
      if (!(yield* journals.note({ t: "step", run, ...step }))) hasGap = true;
    }),
    git: (step) => note({ t: "git", run, ...step }),
    end: (call, step) => {
      const ends = hasGap ? undefined : call;
      hasGap = false;
      // A call on record is ended on record, even if checkpoints were switched off meanwhile.
      return recordedCalls.delete(call) ? journals.note({ t: "step", run, ...step, ends }) : Effect.void;
    },
    drift: (changes) =>
      changes.length === 0
        ? Effect.void
        : note({ t: "drift", at: journals.now(), run, changes: changes.map(({ path, after }) => ({ path, after })) }),
    blind: Effect.suspend(() => {
      if (isBlind) return Effect.void;
      isBlind = true;
      return note({ t: "blind", at: journals.now(), run });
    }),
    noteInstall: () => void (installs = true),
    finish: Effect.fnUntraced(function* () {
      if (declaredIn === undefined) return;
      declaredIn = undefined;
      yield* journals.note({ t: "finish", at: journals.now(), run, installs });
    }),
  };
});
