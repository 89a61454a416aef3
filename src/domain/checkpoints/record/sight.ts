// What the recorder can see of the project, and how each event changes that.
import type { LookTimes } from "./sharing.ts";

/** Counting a project that was too large takes seconds, which is too much for every prompt. */
const RETRY_MS = 5 * 60 * 1000;

/** Why the project as a whole cannot be looked at, and when to try again. */
interface Blindness {
  readonly why: string;
  readonly retryAt: number;
}

export type Sight =
  /** No look has been made yet. */
  | { readonly _tag: "Unseen" }
  /** The scanner holds the project as the look `last` found it, and follows rescued paths while `isRescuing`. */
  | {
      readonly _tag: "Ready";
      readonly last: LookTimes;
      readonly repositories: ReadonlyArray<string>;
      readonly isRescuing: boolean;
    }
  /** It sees only the paths that it has rescued, which it last looked at at `lookedAt`. */
  | { readonly _tag: "RescueOnly"; readonly gap: Blindness | undefined; readonly lookedAt: number }
  | { readonly _tag: "GivenUp"; readonly gap: Blindness };

export type SightEvent =
  | { readonly _tag: "Looked"; readonly times: LookTimes; readonly repositories: ReadonlyArray<string> }
  | { readonly _tag: "Rescued" | "LookedAtRescued" | "Released"; readonly at: number }
  | { readonly _tag: "Failed" | "FoundTooLarge"; readonly why: string; readonly at: number };

export function firstSight(isHome: boolean): Sight {
  const gap = { why: "this is your home directory, or holds it", retryAt: Infinity };
  return isHome ? { _tag: "GivenUp", gap } : { _tag: "Unseen" };
}

export function gapOf(sight: Sight): Blindness | undefined {
  return "gap" in sight ? sight.gap : undefined;
}

export function isRescuing(sight: Sight): boolean {
  return sight._tag === "RescueOnly" || (sight._tag === "Ready" && sight.isRescuing);
}

export function sightAfter(sight: Sight, event: SightEvent): Sight {
  const gap = gapOf(sight);
  switch (event._tag) {
    case "Looked":
      return { _tag: "Ready", last: event.times, repositories: event.repositories, isRescuing: isRescuing(sight) };
    case "Rescued":
      if (sight._tag === "Ready") return { ...sight, isRescuing: true };
      return sight._tag === "RescueOnly" ? sight : { _tag: "RescueOnly", gap, lookedAt: event.at };
    case "LookedAtRescued":
      return sight._tag === "RescueOnly" ? { ...sight, lookedAt: event.at } : sight;
    case "Released":
      if (sight._tag === "Ready") return { ...sight, isRescuing: false };
      return gap === undefined ? { _tag: "Unseen" } : { _tag: "GivenUp", gap };
    case "Failed":
    case "FoundTooLarge": {
      const retryAt = Math.max(gap?.retryAt ?? 0, event._tag === "Failed" ? 0 : event.at + RETRY_MS);
      const next = { why: event.why, retryAt };
      // A scanner that only counted too many files still follows what it rescued.
      const keepsRescued = event._tag === "FoundTooLarge" && isRescuing(sight);
      return keepsRescued ? { _tag: "RescueOnly", gap: next, lookedAt: event.at } : { _tag: "GivenUp", gap: next };
    }
  }
}
