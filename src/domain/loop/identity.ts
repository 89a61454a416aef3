import * as Predicate from "effect/Predicate";

const TIME_LIMIT_FIELD = /^(?:timeout|time_?limit|yield_?time)_?(?:ms|millis|s|secs?|seconds)?$/i;
const COMMAND_FIELD = /^(?:command|cmd)$/;
const TIMEOUT_PROGRAM =
  /((?:^|[;&|(\n]) {0,8}(?:\w{1,64}=\S{0,256} )*)g?timeout (?:-[sk] \S+ |-\S+ )*\d[\d.]*[smhd]? +/g;
const TIMEOUT_OPTION = / --?(?:(?:test-?|connect-)?timeout|max-time)[= ]\d[\d.]*(?:ms|[smh])?(?=\s|$)/gi;

function essenceOfInput(input: unknown): unknown {
  if (!Predicate.isObject(input)) return input;
  const fields = Object.entries(input).filter(([field]) => !TIME_LIMIT_FIELD.test(field));
  return Object.fromEntries(
    fields.map(([field, value]) =>
      COMMAND_FIELD.test(field) && typeof value === "string"
        ? [field, value.replace(TIMEOUT_PROGRAM, "$1").replace(TIMEOUT_OPTION, "")]
        : [field, value],
    ),
  );
}

/** Equal for calls whose tool and arguments are equal, in any key order and whatever their time limit. */
export function callIdentity(tool: string, input: unknown): string {
  return JSON.stringify([tool, essenceOfInput(input)], (_, value: unknown) =>
    Predicate.isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
