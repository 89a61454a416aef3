// Gives each change that a look finds to the calls that were under way, or to nobody.
import * as Effect from "effect/Effect";
import { attribute, joinEvidence, NO_EVIDENCE } from "../../../domain/checkpoints/record/attribute.ts";
import { type Change, type Entry, same } from "../../../domain/checkpoints/entry.ts";
import { isNewContent } from "../../../domain/checkpoints/record/losses.ts";
import type { ScanResult } from "./observer.ts";
import type { RunLog } from "../store/run-log.ts";
import type { Clues } from "./shell-evidence.ts";

/** A file's time stamp lags behind the clock by up to this. */
const STAMP_LAG_MS = 10;

interface Unaudited {
  readonly run: RunLog;
  /** When its programs ran. */
  readonly spans: ReadonlyArray<{ readonly from: number; readonly to: number }>;
}

export class Attribution {
  /** Grows with every change seen. */
  generation = 0;
  /** The run whose baseline is the latest. */
  surveyed: RunLog | undefined;
  /** The last run that ran a program, until a walk has shown that the watcher missed nothing of it. */
  unaudited: Unaudited | undefined;
  readonly #open = new Map<string, { readonly run: RunLog; readonly clues: Clues }>();
  readonly #unreported = new Map<string, Change>();
  /** What edits have reported while a shell call was open, and which that call need not report again. */
  readonly #reported = new Map<string, Entry | undefined>();

  get isIdle(): boolean {
    return this.#open.size === 0;
  }

  open(call: string, run: RunLog, clues: Clues): void {
    this.#open.set(call, { run, clues });
  }

  /** Gives what has not been reported yet, but for `deferred` paths, which an edit under way will report. */
  close(call: string, span: Unaudited["spans"][number], deferred: ReadonlySet<string>): Array<Change> {
    const { run, clues } = this.#open.get(call) ?? {};
    if (run !== undefined && clues?.evidence.isConfined === false)
      this.unaudited = { run, spans: [...(this.unaudited?.run === run ? this.unaudited.spans : []), span] };
    this.#open.delete(call);
    const changes = [...this.#unreported.values()].flatMap((change) => {
      const before = this.#reported.has(change.path) ? this.#reported.get(change.path) : change.before;
      this.#reported.delete(change.path);
      return deferred.has(change.path) || same(before, change.after) ? [] : [{ ...change, before }];
    });
    this.#unreported.clear();
    if (this.#open.size === 0) this.#reported.clear();
    return changes;
  }

  /** Changes known without a look at the whole project. */
  report(changes: ReadonlyArray<Change>): void {
    if (changes.length > 0) this.generation++;
    if (this.#open.size > 0) for (const { path, after } of changes) this.#reported.set(path, after);
  }

  /** Gives what it took for the calls' own work. */
  absorb({ from, at, until, differences }: ScanResult): Effect.Effect<ReadonlyArray<Change>> {
    if (differences.length > 0) this.generation++;
    const calls = [...this.#open.values()];
    const run = calls.at(-1)?.run;
    if (run === undefined) {
      const isOfProgram = (time: number): boolean =>
        this.unaudited?.spans.some((span) => time > span.from - STAMP_LAG_MS && time < span.to) === true;
      const silent = differences.filter(({ silentAt }) => silentAt !== undefined && isOfProgram(silentAt));
      const step = this.unaudited?.run.step({ from, at, until, wide: true, changes: attribute(silent, NO_EVIDENCE) });
      return Effect.as(Effect.andThen(step ?? Effect.void, this.surveyed?.drift(differences) ?? Effect.void), []);
    }
    for (const { path, before, after } of differences) {
      this.#unreported.set(path, { before, ...this.#unreported.get(path), path, after });
    }
    const changes = attribute(differences, joinEvidence(calls.map(({ clues }) => clues.evidence)));
    const sources = {
      opaque: calls.some(({ clues }) => clues.readsMore),
      named: calls.flatMap(({ clues }) => clues.named),
    };
    return Effect.as(
      run.step({ from, at, until, wide: true, changes, ...(changes.some(isNewContent) && sources) }),
      changes,
    );
  }
}
