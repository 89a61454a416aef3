import * as Predicate from "effect/Predicate";

/**
 * What a message has told the model. The host keeps it with that message, as JSON, and hands back the marks of the
 * messages that are still in the model's context.
 */
export interface Mark {
  /** The format. A mark of another version is passed over. */
  readonly version: 1;
  /** The number of the call whose result this is, counted along the conversation. */
  readonly call?: number;
  /** What it showed of files. */
  readonly files?: ReadonlyArray<unknown>;
  /** The keys of the rules and context files that it carried. */
  readonly rules?: ReadonlyArray<string>;
}

/** It runs for every message at every turn, so it is written by hand and leaves `files` to their reader. */
export function isMark(value: unknown): value is Mark {
  if (!Predicate.isObject(value)) return false;
  const { version, call, files, rules } = value;
  return (
    version === 1 &&
    (call === undefined || typeof call === "number") &&
    (files === undefined || Array.isArray(files)) &&
    (rules === undefined || (Array.isArray(rules) && rules.every(Predicate.isString)))
  );
}

export function makeMark(call: number | undefined, files: ReadonlyArray<unknown>, rules: ReadonlyArray<string>): Mark {
  return {
    version: 1,
    ...(call === undefined ? {} : { call }),
    ...(files.length === 0 ? {} : { files }),
    ...(rules.length === 0 ? {} : { rules }),
  };
}
