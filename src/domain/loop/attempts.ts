// Edits that lead nowhere: they fail, go round in a circle, or leave a failure as it was.
import type { ContentChange } from "../call/tool-call.ts";
import { counted } from "../text/text.ts";
import type { Cause, Failure } from "./intent.ts";
import { withEntries } from "./recent.ts";
import type { InContext } from "./streaks.ts";
import type { Show } from "../paths/paths.ts";

const MOST_VERSIONS = 50;
const MOST_FAILED_EDITS = 4;
/** A failure that only the output shows must come back more often than one with an exit code, to earn a notice. */
const ROUNDS_TO_NOTICE: Readonly<Record<Failure, number>> = { open: 1, hidden: 3, printed: Infinity };
const ABSENT = "absent";

interface TriedContent {
  readonly content: string;
  /** The call in which the agent first made it, or 0 if it is not the work of this run. */
  readonly madeAt: number;
  /** How often an edit has brought it back. */
  readonly returns: number;
}

interface FailedCheck {
  readonly call: number;
  readonly output: string;
  /** How often it has come back after new edits. */
  readonly rounds: number;
}

export interface Attempts {
  /** The contents that each file has had, the present one last. */
  readonly versions: ReadonlyMap<string, ReadonlyArray<TriedContent>>;
  readonly failedChecks: ReadonlyMap<string, FailedCheck>;
  /** For each file, how many edits in a row have failed. */
  readonly failedEdits: ReadonlyMap<string, number>;
  /** The latest call in which version control took an edit back. */
  readonly takenBackAt: number;
  /** What the calls of a script have changed so far. */
  readonly inScript: ReadonlyMap<string, CausedChange>;
}

export const NO_ATTEMPTS: Attempts = {
  versions: new Map(),
  failedChecks: new Map(),
  failedEdits: new Map(),
  takenBackAt: 0,
  inScript: new Map(),
};

export interface AttemptStep {
  readonly attempts: Attempts;
  readonly notices: ReadonlyArray<string>;
}

export interface CausedChange extends ContentChange {
  readonly cause: Cause;
}

function nextVersion(
  earlier: ReadonlyArray<TriedContent>,
  { before, after, cause }: CausedChange,
  call: number,
): TriedContent {
  // A content that was not read is taken for a new one.
  const content = after ?? (before === undefined ? `unread at ${call}` : ABSENT);
  const known = earlier.find((version) => version.content === content);
  if (known !== undefined) return { ...known, returns: known.returns + Number(cause === "edit" && content !== ABSENT) };
  // What a formatter makes of an edit is still that edit.
  const madeAt = { edit: call, aimed: call, "side effect": earlier.at(-1)?.madeAt ?? 0, rollback: 0 }[cause];
  return { content, madeAt, returns: 0 };
}

export function afterChanges(
  attempts: Attempts,
  changes: ReadonlyArray<CausedChange>,
  call: number,
  show: Show,
): AttemptStep {
  const notices: Array<string> = [];
  const updated: Array<readonly [string, ReadonlyArray<TriedContent>]> = [];
  for (const change of changes) {
    const { path, before, after, cause } = change;
    const isIncidental = !attempts.versions.has(path) && (cause === "side effect" || cause === "rollback");
    if (isIncidental || (after !== undefined && after === before)) continue;
    const earlier = attempts.versions.get(path) ?? [{ content: before ?? ABSENT, madeAt: 0, returns: 0 }];
    const version = nextVersion(earlier, change, call);
    const others = earlier.filter(({ content }) => content !== version.content);
    updated.push([path, [...others.slice(-MOST_VERSIONS), version]]);
    if (cause !== "edit" || version.returns < 2) continue;
    notices.push(
      `edit-guard: your edits have brought ${show(path)} back to the same content ${counted(version.returns, "time")}. ` +
        "Going back and forth will not help: step back and choose another approach.",
    );
  }
  const mended = changes.map(({ path }) => [path, undefined] as const);
  const failedEdits = withEntries(attempts.failedEdits, mended);
  const takesBack = changes.some(({ path, cause }) => cause === "rollback" && attempts.versions.has(path));
  const takenBackAt = takesBack ? call : attempts.takenBackAt;
  const versions = withEntries(attempts.versions, updated);
  return { attempts: { ...attempts, failedEdits, takenBackAt, versions }, notices };
}

export function afterRead(attempts: Attempts, path: string): Attempts {
  return { ...attempts, failedEdits: withEntries(attempts.failedEdits, [[path, undefined]]) };
}

export function afterFailedEdit(attempts: Attempts, path: string, show: Show): AttemptStep {
  const count = (attempts.failedEdits.get(path) ?? 0) + 1;
  const notice =
    `edit-guard: ${count} edits of ${show(path)} in a row have failed. ` +
    "Read the lines again, and copy the old text from what the read shows.";
  return {
    attempts: { ...attempts, failedEdits: withEntries(attempts.failedEdits, [[path, count]]) },
    notices: count >= MOST_FAILED_EDITS ? [notice] : [],
  };
}

/** A run of a command. */
export interface CommandRun {
  readonly key: string;
  readonly call: number;
  readonly output: string;
  readonly failure: Failure | undefined;
  /** Whether an edit of this file could have mended it. */
  readonly dependsOn: (path: string) => boolean;
}

export function afterCheck(attempts: Attempts, check: CommandRun, inContext: InContext): AttemptStep {
  const { key, call, output, failure, dependsOn } = check;
  const remember = (failed: FailedCheck | undefined): Attempts => ({
    ...attempts,
    failedChecks: withEntries(attempts.failedChecks, [[key, failed]]),
  });
  if (failure === undefined) return { attempts: remember(undefined), notices: [] };
  const earlier = attempts.failedChecks.get(key);
  if (earlier?.output !== output || !inContext(earlier.call)) {
    return { attempts: remember({ call, output, rounds: 0 }), notices: [] };
  }
  // An edit that was taken back leaves its file at an older version, so a baseline is no round.
  // Nor is what a rollback leaves behind, such as a new test or a backup.
  const since = Math.max(earlier.call, attempts.takenBackAt);
  const isNewRound = [...attempts.versions].some(
    ([path, versions]) => (versions.at(-1)?.madeAt ?? 0) > since && dependsOn(path),
  );
  const rounds = earlier.rounds + Number(isNewRound);
  const edits = rounds > 1 ? `${rounds} rounds of edits` : "your edits";
  const notice =
    `edit-guard: this command failed at call #${earlier.call} and still fails after ${edits}, with the same output. ` +
    "If they were meant to mend it, they did not reach the cause: find it before you edit again.";
  return {
    attempts: remember({ call, output, rounds }),
    notices: isNewRound && rounds >= ROUNDS_TO_NOTICE[failure] ? [notice] : [],
  };
}
