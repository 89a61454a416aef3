// When a whole store may go: it holds secrets, and its project may be long gone.
import * as Result from "effect/Result";
import { readJsonObject } from "../../settings/json.ts";
import { resolveSettings } from "../../settings/resolve.ts";
import { type Format, FORMAT_FILE, FORMAT_VERSION, type StoreStage } from "./format.ts";
import { DAY_MS } from "../../limits.ts";

/** For a store that does not say how long it is to be kept, or whose writer cannot be asked. */
const DAYS_IN_DOUBT = 30;
/** Images and archives reset the times of files to 1970 or 1980. */
const EARLIEST_REAL_TIME = Date.UTC(1990, 0);

/** Whether a directory with a store's name, and these names in it, is one that we made and understand. */
export function isOurs(
  stage: StoreStage | undefined,
  names: ReadonlyArray<string>,
  format: Format | undefined,
): boolean {
  if (format !== undefined) return format.version <= FORMAT_VERSION;
  if (stage === undefined) return names.includes("objects") && names.includes("journals");
  return names.length === 0 || ["HEAD", FORMAT_FILE, "objects", "journals"].some((name) => names.includes(name));
}

/** The `keepDays` of a store that records none. A settings file that cannot be parsed may ask for any number. */
export function assumedKeepDays(settingsTexts: ReadonlyArray<string>): number {
  const daysIn = (text: string): number =>
    Result.isFailure(readJsonObject(text))
      ? Infinity
      : resolveSettings([{ file: "", text, kind: "user", parts: ["checkpoints"] }]).config.checkpoints.keepDays;
  return Math.max(DAYS_IN_DOUBT, ...settingsTexts.map(daysIn));
}

export interface StoreUse {
  readonly keepDays: number;
  /** The latest time of its files. */
  readonly modifiedAt: number;
  /** The latest time that is written in them. */
  readonly recordedAt: number;
  /** For each journal that was not closed, whether its writer lives; `undefined` if we cannot tell. */
  readonly writers: ReadonlyArray<boolean | undefined>;
}

export function isUnused({ keepDays, modifiedAt, recordedAt, writers }: StoreUse, now: number): boolean {
  if (writers.includes(true)) return false;
  const days = writers.includes(undefined) ? Math.max(keepDays, DAYS_IN_DOUBT) : keepDays;
  return (modifiedAt < EARLIEST_REAL_TIME ? recordedAt : modifiedAt) < now - days * DAY_MS;
}
