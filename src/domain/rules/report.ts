// What the user reads: /rules, /list-context, `belay rules` and `belay explain`.
import { describeProblem, type Problem } from "../text/problem.ts";
import { counted, formatSize, oneLine } from "../text/text.ts";
import type { RulePattern } from "./patterns.ts";
import type { Channel } from "./rule-file.ts";
import { isInPrompt, type LoadedRule, type RuleSet } from "./rule.ts";
import type { CommandNames } from "../host/command-names.ts";

/** The rules, and which of their patterns match no file. */
export interface RuleReport extends RuleSet {
  readonly unmatched: ReadonlySet<RulePattern>;
}

/** A context file that a visit has met. */
export interface ContextRecord {
  readonly file: string;
  readonly size: number;
  /** `loaded` is in the model's context, and `left` has been. */
  readonly state: "loaded" | "left" | "skipped";
  /** Why it, or an import in it, is skipped. */
  readonly reasons: ReadonlyArray<string>;
}

export interface ContextState {
  readonly navigation: boolean;
  readonly tracked: string;
  readonly hostCount: number;
  readonly records: ReadonlyArray<ContextRecord>;
}

const WIDTH = 76;
const HEADINGS: ReadonlyArray<readonly [Channel, string]> = [
  ["always", "Always"],
  ["globs", "By glob"],
  ["on-demand", "On demand"],
];

/** Fills lines with items. The first line has `indent` spaces before it, and the others two more. */
function filled(items: ReadonlyArray<string>, indent: number): ReadonlyArray<string> {
  const lines: Array<string> = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + item.length <= WIDTH) lines[lines.length - 1] = `${last} ${item}`;
    else lines.push(" ".repeat(last === undefined ? indent : indent + 2) + item);
  }
  return lines;
}

const wrapped = (text: string, indent: number): ReadonlyArray<string> => filled(text.split(" "), indent);

/** A heading with the lines of its items, or nothing if there is no item. */
function section<A>(
  heading: string,
  items: ReadonlyArray<A>,
  linesOf: (item: A) => ReadonlyArray<string>,
): Array<string> {
  return items.length === 0 ? [] : ["", heading, ...items.flatMap(linesOf)];
}

function patternLines({ patterns }: LoadedRule, unmatched: ReadonlySet<RulePattern>): ReadonlyArray<string> {
  const shown = patterns.map(
    (pattern) => oneLine(pattern.written) + (unmatched.has(pattern) ? " (matches no file)" : ""),
  );
  const items = shown.map((text, index) => (index < shown.length - 1 ? `${text},` : text));
  return filled(items, 4);
}

function ruleLines(
  rule: LoadedRule,
  { unmatched }: RuleReport,
  isDelivered: (rule: LoadedRule) => boolean,
): ReadonlyArray<string> {
  const { channel, description, file, size } = rule;
  const notes = [
    formatSize(size),
    ...(rule.beforeWrite === true ? ["before a write"] : []),
    ...(channel !== "globs" && !isInPrompt(rule) ? ["on a visit"] : []),
    ...(channel !== "on-demand" && !isInPrompt(rule) && isDelivered(rule) ? ["delivered"] : []),
  ];
  const head = filled([file, `(${notes.join(", ")})`], 2);
  if (channel === "globs") return [...head, ...patternLines(rule, unmatched)];
  const shown = oneLine(description.length > 200 ? `${description.slice(0, 199)}…` : description);
  return channel === "on-demand" && shown !== "" ? [...head, ...wrapped(shown, 4)] : head;
}

export function rulesSummary({ rules, problems }: RuleSet): string {
  const counts = HEADINGS.flatMap(([channel, heading]) => {
    const count = rules.filter((rule) => rule.channel === channel).length;
    return count === 0 ? [] : [`${count} ${heading.toLowerCase()}`];
  });
  const total = rules.length === 0 ? "no rules" : `${counted(rules.length, "rule")} (${counts.join(", ")})`;
  return problems.length === 0 ? total : `${total}, ${counted(problems.length, "warning")}`;
}

export function rulesReport(survey: RuleReport, isDelivered: (rule: LoadedRule) => boolean): ReadonlyArray<string> {
  const { rules, problems } = survey;
  return [
    `Rules: ${rulesSummary(survey)}`,
    ...(rules.length === 0 ? ["Put Markdown files in .pi/rules, or let /extract-rules draft some."] : []),
    ...HEADINGS.flatMap(([channel, heading]) => {
      const own = rules.filter((rule) => rule.channel === channel);
      const size = formatSize(own.reduce((sum, rule) => sum + rule.size, 0));
      return section(`${heading} (${size})`, own, (rule) => ruleLines(rule, survey, isDelivered));
    }),
    ...section("Warnings", problems, (problem) => wrapped(describeProblem(problem), 2)),
  ];
}

export function contextReport({ navigation, tracked, hostCount, records }: ContextState): ReadonlyArray<string> {
  if (!navigation) return ["Directory context: off (rules.navigation is false)"];
  const loaded = records.filter(({ state }) => state !== "skipped");
  const skipped = records.flatMap(({ file, reasons }) => reasons.map((reason) => oneLine(`${file}: ${reason}`)));
  return [
    `Directory context: ${counted(loaded.length, "file")} loaded, and ${hostCount} by pi itself`,
    `  Tracked directory: ${tracked}`,
    ...loaded.flatMap(({ file, size, state }) =>
      filled([file, `(${formatSize(size)}${state === "left" ? ", no longer in context" : ""})`], 2),
    ),
    ...section("Skipped", skipped, (line) => wrapped(line, 2)),
  ];
}

export function rulesAsJson({ rules, problems }: RuleReport): string {
  const listed = rules.map(({ name, file, channel, description, globs, priority }) => {
    return { name, path: file, channel, description, globs, priority };
  });
  return JSON.stringify({ rules: listed, warnings: problems.map(describeProblem) }, undefined, 2);
}

/** The one line that tells of warnings. */
export function warningLine(first: Problem, count: number, { rules }: CommandNames): string {
  const more = count > 1 ? ` (and ${counted(count - 1, "more warning")})` : "";
  return `rules: ${describeProblem(first)}${more}. See ${rules}.`;
}

export function explanation(
  rules: ReadonlyArray<LoadedRule>,
  contextFiles: ReadonlyArray<string>,
): ReadonlyArray<string> {
  const lines = rules.flatMap((rule) => {
    const why = rule.channel === "always" ? "always" : rule.globs.join(", ");
    return wrapped(oneLine(`${rule.name} (${rule.file}): ${why}`), 2);
  });
  return [
    ...(lines.length === 0 ? ["Rules: none apply"] : ["Rules", ...lines]),
    ...section("Directory context", contextFiles, (file) => [`  ${file}`]),
  ];
}
