// Each part's decision in a form that needs none of our inner types, so that those stay free to change.
import * as Result from "effect/Result";
import { readDescriptor } from "./gates/descriptor.ts";
import { addedExports, exportLimit, exportViolations } from "./gates/exports.ts";
import { readonlyViolation } from "./gates/readonly.ts";
import { GATE_OF } from "./gates/violation.ts";
import { afterRun, NO_REPEATS } from "./loop/streaks.ts";
import { callIdentity } from "./loop/identity.ts";
import { extension, resolve } from "./paths/paths.ts";
import { type RewriteOutcome, outcomeOf } from "./rtk/outcome.ts";
import { matchesPatterns } from "./rules/patterns.ts";
import { readRuleFile } from "./rules/rule-file.ts";
import { DEFAULTS } from "./settings/schema.ts";
import type { Export } from "./source/outline.ts";
import { decodeSaved, toBytes } from "./text/text.ts";

/** A line of a descriptor or a rule that could not be read as meant. */
export interface Warning {
  readonly line: number;
  readonly message: string;
}

export interface Change {
  /** Relative to the descriptor. */
  readonly path: string;
  /** The names that the file exports before and after the change. */
  readonly before?: ReadonlyArray<string>;
  readonly after?: ReadonlyArray<string>;
}

export interface ContractVerdict {
  /** `name` is the export, or the readonly entry. */
  readonly violations: ReadonlyArray<{
    readonly gate: "readonly" | "export" | "sealed" | "import";
    readonly name: string;
  }>;
  readonly warnings: ReadonlyArray<Warning>;
}

const warningsOf = (found: ReadonlyArray<Warning>): ReadonlyArray<Warning> =>
  found.map(({ line, message }) => ({ line, message }));

/** What one descriptor's `readonly`, `generated`, `visible`, `sealed` and `interface` say of a change to one file. */
export function checkContract(descriptor: string, { path, before = [], after = [] }: Change): ContractVerdict {
  const module = { ...readDescriptor(toBytes(descriptor)), directory: "/", file: "/MODULE.md" };
  const file = resolve("/", path);
  const exported = (names: ReadonlyArray<string>): Array<Export> =>
    names.map((name) => ({ name, modifier: "export", line: 1 }));
  const frozen = readonlyViolation([module], file, { ...DEFAULTS.gates, sourceRoot: "/" });
  const limit = exportLimit([module], file);
  const found = frozen
    ? [frozen]
    : limit
      ? exportViolations(limit, file, addedExports(exported(before), exported(after)))
      : [];
  return {
    violations: found.map(({ rule, name }) => ({ gate: GATE_OF[rule], name })),
    warnings: warningsOf(module.flaws),
  };
}

export interface Rule {
  readonly channel: "always" | "globs" | "on-demand";
  readonly description: string;
  readonly globs: ReadonlyArray<string>;
  readonly priority: number;
  readonly body: string;
  readonly warnings: ReadonlyArray<Warning>;
  /** Whether the globs match a path, which is relative to the directory that holds the `.pi` (or like) folder. */
  matches(path: string): boolean;
}

/** Reads a rule file, whose name tells its dialect. It fails only on a limit. */
export function readRule(text: string, fileName: string = "rule.md"): Result.Result<Rule, Warning> {
  return Result.mapBoth(readRuleFile(decodeSaved(toBytes(text)), { cursor: extension(fileName) === ".mdc" }), {
    onFailure: ({ line, message }) => ({ line, message }),
    onSuccess: ({ channel, description, globs, priority, body, warnings, patterns }) => ({
      channel,
      description,
      globs,
      priority,
      body,
      warnings: warningsOf(warnings),
      matches: (path: string) => matchesPatterns(patterns, path.normalize("NFC")),
    }),
  });
}

/** What rtk's answer to `rtk rewrite -- <command>` means. */
export function rewriteOutcome(
  command: string,
  answer: { readonly code: number; readonly stdout: string; readonly stderr: string },
): RewriteOutcome {
  return outcomeOf(command, { _tag: "Exited", ...answer });
}

export interface PastCall {
  readonly tool: string;
  readonly input: unknown;
  readonly result: string;
  /** It changed a file, waited, or taught the model something. */
  readonly changed?: boolean;
}

/** The indexes of the calls that make a loop: each is the `repeats`-th alike, or later, with nothing changed. */
export function findLoops(
  calls: ReadonlyArray<PastCall>,
  repeats: number = DEFAULTS.loop.repeats,
): ReadonlyArray<number> {
  let history = NO_REPEATS;
  return calls.flatMap(({ tool, input, result, changed }, call) => {
    const finished = { key: callIdentity(tool, input), call, result, hasChanged: changed === true };
    const step = afterRun(history, finished, { ...DEFAULTS.loop, repeats }, () => true);
    history = step.history;
    return step.notice === undefined ? [] : [call];
  });
}
