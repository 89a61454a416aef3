import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { LIMITS } from "../../domain/limits.ts";
import { extension } from "../../domain/paths/paths.ts";
import type { Problem } from "../../domain/text/problem.ts";
import { keysOf, wholeText } from "../../domain/rules/passage.ts";
import { type RuleDialect, lineAt, readRuleFile } from "../../domain/rules/rule-file.ts";
import type { LoadedRule } from "../../domain/rules/rule.ts";
import { toBytes } from "../../domain/text/text.ts";
import type { Environment } from "../ports/environment.ts";
import type { Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";
import { expandImports, type ImportLimits, readDocument, type Stamps, whySkipped } from "./passages.ts";

export interface RuleSource extends Pick<LoadedRule, "name" | "path" | "file" | "folder"> {
  readonly reach: ImportLimits;
  readonly unscopedClaudeRules: RuleDialect["unscoped"];
}

export interface RuleLoad {
  /** `undefined` for a file that is meant for another agent. */
  readonly rule: Result.Result<LoadedRule | undefined, Problem>;
  readonly stamps: Stamps;
}

export const loadRule: (source: RuleSource) => Effect.Effect<RuleLoad, never, Environment | Files | Hasher> =
  Effect.fnUntraced(function* ({ reach, unscopedClaudeRules, ...place }) {
    const { file, folder, path } = place;
    const stamps: Stamps = new Map();
    const refused = (reason: string, line?: number): RuleLoad => ({
      rule: Result.fail({ file, line, message: `not loaded: ${reason}` }),
      stamps,
    });
    const document = yield* Effect.result(readDocument(path, reach, stamps));
    if (Result.isFailure(document)) return refused(document.failure);
    if (document.success === undefined) return refused("it is gone");
    const { realPath, text } = document.success;
    const read = readRuleFile(text, {
      cursor: extension(path) === ".mdc" || extension(realPath) === ".mdc",
      unscoped: folder.path.endsWith("/.claude/rules") ? unscopedClaudeRules : undefined,
    });
    if (Result.isFailure(read)) return refused(read.failure.message, read.failure.line);
    const { body, warnings, excludesCodingAgent, ...settings } = read.success;
    if (excludesCodingAgent && /\.instructions\.md$/i.test(path)) return { rule: Result.succeed(undefined), stamps };
    // A rule of one sentence is sometimes all in its description.
    const content = body.trim() === "" ? settings.description : body;
    const { passage, skipped } = yield* expandImports({ realPath, text: content }, reach, stamps);
    const ofImports = skipped.map((one) => {
      const at = text.indexOf(one.written);
      return { line: at < 0 ? undefined : lineAt(text, at), message: whySkipped(one) };
    });
    const complaints = [...warnings, ...ofImports].slice(0, LIMITS.complaintsPerFile);
    const problems = complaints.map(({ line, message }) => ({ file, line, message }));
    const size = toBytes(wholeText(passage)).length;
    const rule = { ...place, ...settings, realPath, passage, keys: keysOf(passage), size, problems };
    return { rule: Result.succeed(rule), stamps };
  });
