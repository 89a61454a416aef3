import * as Effect from "effect/Effect";
import { describeProblem } from "../../domain/text/problem.ts";
import { rulesReport, type RuleReport } from "../../domain/rules/report.ts";
import { printable } from "../../domain/text/text.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { Rules } from "../../services/rules/rules.ts";

function toJson({ rules, problems }: RuleReport): string {
  const listed = rules.map(({ name, file, channel, description, globs, priority }) => ({
    name,
    path: file,
    channel,
    description,
    globs,
    priority,
  }));
  // JSON leaves some terminal controls as they are, and reads the escapes that `printable` gives them.
  return printable(JSON.stringify({ rules: listed, warnings: problems.map(describeProblem) }, undefined, 2));
}

/** The text that `belay rules` prints, without a final line feed. */
export function rulesCommand(format: "text" | "json"): Effect.Effect<string, Fault, Rules> {
  return Effect.map(
    Rules.use((rules) => rules.survey),
    (survey) => (format === "json" ? toJson(survey) : rulesReport(survey, () => false).join("\n")),
  );
}
