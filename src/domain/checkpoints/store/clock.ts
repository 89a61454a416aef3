// The time by which checkpoints expire. A clock that is suddenly months ahead may be wrong, and would expire them all.
import { DAY_MS } from "../../limits.ts";

/** A step this long is a weekend. */
const MOST_STEP_MS = 3 * DAY_MS;

export interface KnownTime {
  readonly trusted: number;
  /** When the clock was first seen far ahead of `trusted`. */
  readonly doubted?: number | undefined;
}

/** A jump ahead is believed once the clock has gone on from there for a day, as it does after a holiday. */
export function timeAfter(known: KnownTime | undefined, now: number): KnownTime {
  if (known === undefined || now <= known.trusted + MOST_STEP_MS) return { trusted: now };
  const { trusted, doubted } = known;
  if (doubted === undefined || now < doubted) return { trusted, doubted: now };
  return now < doubted + DAY_MS ? known : timeAfter({ trusted: doubted }, now);
}
