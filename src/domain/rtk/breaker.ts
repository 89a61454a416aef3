import type { RewriteOutcome } from "./outcome.ts";

const FAILURES_TO_SUSPEND = 3;

/** What has become of this session's commands. */
export interface Tally {
  readonly counts: Readonly<Record<RewriteOutcome["_tag"], number>>;
  readonly failuresInARow: number;
  /** Why rewriting is suspended, if it is. */
  readonly suspended: string | undefined;
  readonly lastFailure: string | undefined;
}

export const EMPTY_TALLY: Tally = {
  counts: { rewritten: 0, unchanged: 0, skipped: 0, blocked: 0, failed: 0 },
  failuresInARow: 0,
  suspended: undefined,
  lastFailure: undefined,
};

export function tallied(tally: Tally, outcome: RewriteOutcome): Tally {
  const counts = { ...tally.counts, [outcome._tag]: tally.counts[outcome._tag] + 1 };
  // A skipped command says nothing of rtk's health.
  if (outcome._tag === "skipped") return { ...tally, counts };
  if (outcome._tag !== "failed") return { ...tally, counts, failuresInARow: 0 };
  const failuresInARow = tally.failuresInARow + 1;
  const reason = `after ${FAILURES_TO_SUSPEND} failures in a row (the last: ${outcome.cause})`;
  const suspended = tally.suspended ?? (failuresInARow >= FAILURES_TO_SUSPEND ? reason : undefined);
  return { counts, failuresInARow, suspended, lastFailure: outcome.cause };
}

/** Every further rewrite would fail too, so one such failure is enough. */
export function withoutRtk(tally: Tally, tool: string): Tally {
  const cause = `the shell of ${tool} cannot find rtk`;
  return { ...tallied(tally, { _tag: "failed", cause }), suspended: tally.suspended ?? `because ${cause}` };
}

export function resumed(tally: Tally): Tally {
  return { ...tally, failuresInARow: 0, suspended: undefined };
}
