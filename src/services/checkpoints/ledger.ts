// Gives each change that a look finds to the calls that were under way, or to nobody.
import * as Effect from "effect/Effect";
import { attribute, NO_EVIDENCE } from "../../domain/undo/attribute.ts";
import { type Change, type Entry, same } from "../../domain/undo/entry.ts";
import type { Sight } from "./observer.ts";
import type { RunLog } from "./run-log.ts";
import type { Clues, ShellEvidence } from "./shell-evidence.ts";

export class Ledger {
  /** Grows with every change seen. */
  generation = 0;
  /** The run whose baseline is the latest. */
  surveyed: RunLog | undefined;
  /** The last run with a shell call, until a walk has shown that the watcher missed nothing of it. */
  unaudited: RunLog | undefined;
  readonly #evidence: ShellEvidence;
  readonly #open = new Map<string, { readonly run: RunLog; readonly clues: Clues }>();
  readonly #unreported = new Map<string, Change>();
  /** What edits have reported while a shell call was open, and which that call need not report again. */
  readonly #reported = new Map<string, Entry | undefined>();

  constructor(evidence: ShellEvidence) {
    this.#evidence = evidence;
  }

  open(call: string, run: RunLog, clues: Clues): void {
    this.#open.set(call, { run, clues });
  }

  /** Gives what has not been reported yet, but for `deferred` paths, which an edit under way will report. */
  close(call: string, deferred: ReadonlySet<string>): Array<Change> {
    this.unaudited = this.#open.get(call)?.run;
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

  absorb({ from, at, differences }: Sight): Effect.Effect<void> {
    if (differences.length > 0) this.generation++;
    const calls = [...this.#open.values()];
    const run = calls.at(-1)?.run;
    if (run === undefined) {
      const silent = attribute(
        differences.filter((difference) => difference.silent === true),
        NO_EVIDENCE,
      );
      const step = this.unaudited?.step({ from, at, wide: true, changes: silent }) ?? Effect.void;
      return Effect.andThen(step, this.surveyed?.drift(differences) ?? Effect.void);
    }
    for (const { path, before, after } of differences) {
      this.#unreported.set(path, { before, ...this.#unreported.get(path), path, after });
    }
    const clues = calls.map((call) => call.clues);
    return Effect.flatMap(this.#evidence.weigh(clues, differences), ([all, evidence]) =>
      run.step({ from, at, wide: true, changes: attribute(all, evidence) }),
    );
  }
}
