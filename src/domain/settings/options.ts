// The options that an embedder gives a layer. They come from code, but perhaps from code without types.
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import type { HostOptions } from "../host/options.ts";
import { rootOf } from "../paths/paths.ts";
import { nearest, oneLine } from "../text/text.ts";
import { resolveSettings } from "./resolve.ts";
import { PART_NAMES, partNamed, PARTS } from "./parts.ts";
import type { ConfigInput } from "./config-input.ts";
import { unknownKey } from "./values.ts";

/** What is wrong with a value, if anything. */
export type OptionCheck = (value: unknown) => string | undefined;
export type OptionChecks<Options> = { readonly [Name in keyof Options]-?: OptionCheck };

export function mustBe(what: string, holds: (value: unknown) => boolean): OptionCheck {
  return (value) => (holds(value) ? undefined : `it must be ${what}`);
}

export function tableOf(what: string, holds: (value: unknown) => boolean): OptionCheck {
  return mustBe(`an object of ${what}`, (value) => Predicate.isObject(value) && Object.values(value).every(holds));
}

const hasMethods = (value: unknown, ...names: ReadonlyArray<string>): value is object =>
  names.every((name) => Predicate.hasProperty(value, name) && Predicate.isFunction(value[name]));

export const TEXT: OptionCheck = mustBe("a string", Predicate.isString);
export const ABSOLUTE_PATH: OptionCheck = mustBe(
  "an absolute path",
  (value) => Predicate.isString(value) && rootOf(value.replaceAll("\\", "/")) !== "",
);
export const PLATFORM: OptionCheck = mustBe(
  '"linux", "darwin" or "win32"',
  (value) => value === "linux" || value === "darwin" || value === "win32",
);
export const DIALOGS: OptionCheck = mustBe("an object with the functions confirm and choose", (value) =>
  hasMethods(value, "confirm", "choose"),
);

export function userWith(...methods: ReadonlyArray<string>): OptionCheck {
  return (value) => {
    if (!hasMethods(value, ...methods)) return `it must be an object with a function for ${methods.join(" and ")}`;
    const problem = "dialogs" in value && value.dialogs !== undefined ? DIALOGS(value.dialogs) : undefined;
    return problem && `dialogs: ${problem}`;
  };
}
export const USER: OptionCheck = userWith("warn", "setStatus");

export const FLAG: OptionCheck = mustBe("true or false", Predicate.isBoolean);
const NAMES: OptionCheck = mustBe(
  "a list of strings",
  (value) => Array.isArray(value) && value.every(Predicate.isString),
);

function groupOf<Options extends object>(checks: OptionChecks<Options>): OptionCheck {
  return (value) =>
    Predicate.isObject(value) ? readOptions<object>(value, checks).problems[0] : "it must be an object";
}

const HOST: OptionCheck = groupOf<HostOptions>({
  commands: groupOf<NonNullable<HostOptions["commands"]>>({
    undo: TEXT,
    redo: TEXT,
    checkpoints: TEXT,
    guard: TEXT,
    gates: TEXT,
    rules: TEXT,
    rtk: TEXT,
  }),
  declinesContextFiles: FLAG,
  hasPiTools: FLAG,
  commandPrefix: mustBe("a function", Predicate.isFunction),
  addsOnlyToResults: FLAG,
  ruleFolders: NAMES,
  contextFiles: NAMES,
  otherContextFiles: NAMES,
  refusesStaleFiles: FLAG,
  hasTurns: FLAG,
});

/** The options that every layer takes. */
export const SHARED_CHECKS: Readonly<Record<"parts" | "host" | "settings" | "variables" | "trusted", OptionCheck>> = {
  parts: mustBe("a list of parts", Array.isArray),
  settings: mustBe(
    "an object of plain data",
    (value) => Predicate.isObject(value) && Result.isSuccess(Result.try(() => JSON.stringify(value))),
  ),
  variables: tableOf("strings", (value) => value === undefined || Predicate.isString(value)),
  trusted: FLAG,
  host: HOST,
};

export interface ReadOptions<Options> {
  /** Without those that cannot be used. */
  readonly options: Partial<Options>;
  readonly problems: ReadonlyArray<string>;
}

export function readOptions<Options extends object>(
  given: Options,
  checks: OptionChecks<Options>,
): ReadOptions<Options> {
  const options: Partial<Options> = {};
  if (!Predicate.isObject(given)) return { options, problems: ["they must be an object"] };
  const names = Object.keys(checks);
  const problems = Object.keys(given)
    .filter((key) => !names.includes(key) && given[key] !== undefined)
    .map((key) => unknownKey(key, names));
  for (const name in checks) {
    const value = given[name];
    const problem = value === undefined ? undefined : checks[name](value);
    if (problem !== undefined) problems.push(`${name}: ${problem}`);
    else if (value !== undefined) options[name] = value;
  }
  const parts: ReadonlyArray<unknown> = "parts" in options && Array.isArray(options.parts) ? options.parts : [];
  for (const part of parts.map(String)) {
    if (partNamed(part) === undefined)
      problems.push(`parts: unknown part "${part}"; did you mean "${nearest(part, PART_NAMES)}"?`);
  }
  return { options, problems: problems.map((problem) => oneLine(problem)) };
}

export function settingsProblems(settings: ConfigInput = {}): ReadonlyArray<string> {
  const text = JSON.stringify({ belay: settings });
  const { problems } = resolveSettings([{ file: "settings", text, kind: "user", parts: PARTS }]);
  return problems.map(({ message }) => message.replace(/^belay/, "settings"));
}
