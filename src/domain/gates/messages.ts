// What the model reads.
import { describeProblem } from "../text/problem.ts";
import { counted, insideTag, oneLine, printable, someOf } from "../text/text.ts";
import type { Module, GateSettings, Show } from "./contract.ts";
import { isReadonly, type Rule, type Violation } from "./violation.ts";
import { interfaceFileOf } from "./visibility.ts";

const MOST_VIOLATIONS = 20;
const MOST_ENTRIES = 20;
const MOST_PROSE = 4000;
const MOST_QUOTED = 3;

const LAST_RESORT = "If you cannot comply, rethink the design, or put the trade-off to the user.";
const ASK_FOR_CONTRACT = "Only the user changes a contract: tell them what you need.";

const ADVICE: Readonly<Record<Rule, string>> = {
  readonly: "Leave readonly paths as they are, and make the change somewhere else.",
  descriptor: ASK_FOR_CONTRACT,
  frontmatter: "You may edit the prose below the frontmatter, and nothing else of a descriptor.",
  "new-descriptor": ASK_FOR_CONTRACT,
  unlisted: "Keep a new name private to its file, or build on one that is listed.",
  modifier: "Declare the export with the modifier that is listed.",
  sealed: "Work within the exports that the sealed file already has.",
  hidden: "Use only the names that the module lists.",
  interfaceFile: "Import from the module's interface file.",
  denied: "Do without that dependency here, or have the caller pass in what it provides.",
  "not-allowed": "Do without that dependency here, or have the caller pass in what it provides.",
};

function sentence({ rule, name, module, entries = [] }: Violation, show: Show): string {
  const file = show(module.file);
  const list = entries.length === 0 ? "it is empty" : someOf(entries, MOST_ENTRIES);
  switch (rule) {
    case "readonly":
      return `readonly by the entry "${name}" of ${file}`;
    case "descriptor":
      return "a module's descriptor is readonly";
    case "frontmatter":
      return "the frontmatter of a module's descriptor is readonly";
    case "new-descriptor":
      return `descriptors are readonly, and a new one would open the module of ${file}`;
    case "unlisted":
      return `the new export ${name} is not in the visible list of ${file} (${list})`;
    case "modifier":
      return `the visible list of ${file} allows the export ${name} only as ${entries.join(" or ")}`;
    case "sealed":
      return `the export ${name} is new in a file that is sealed by ${file}`;
    case "hidden":
      return `the import ${name} is not in the visible list of ${file} (${list})`;
    case "interfaceFile":
      return `the import ${name} goes round ${show(interfaceFileOf(module) ?? module.directory)}, the interface set by ${file}`;
    case "denied":
      return `the import ${name} is refused by "${entries.join()}" in imports.deny of ${file}`;
    case "not-allowed":
      return `the import ${name} is not in imports.allow of ${file} (${list})`;
  }
}

/** What is wrong, without the place. */
export function describeViolation(violation: Violation, show: Show): string {
  return oneLine(sentence(violation, show));
}

function listed(violations: ReadonlyArray<Violation>, show: Show): Array<string> {
  const lines = violations.slice(0, MOST_VIOLATIONS).map((violation) => {
    const line = isReadonly(violation) ? undefined : violation.line;
    return `- ${describeProblem({ file: show(violation.path), line, message: sentence(violation, show) })}`;
  });
  const rest = violations.length - lines.length;
  return rest > 0 ? [...lines, `- and ${rest} more`] : lines;
}

function quoted({ file, prose }: Module, show: Show): Array<string> {
  const text = prose.length > MOST_PROSE ? `${prose.slice(0, MOST_PROSE).toWellFormed()}\n[the file has more]` : prose;
  const lines = printable(text).split("\n");
  return ["", `${show(file)} says:`, ...lines.map((line) => `> ${line}`.trimEnd())];
}

function compose(head: string, violations: ReadonlyArray<Violation>, next: Iterable<string>, show: Show): string {
  const modules = new Map(violations.map(({ module }) => [module.file, module]));
  const quotes = [...modules.values()].filter(({ prose }) => prose !== "").slice(0, MOST_QUOTED);
  const advice = [...new Set(next), LAST_RESORT].join(" ");
  const lines = [`gate: ${head}`, ...listed(violations, show), advice, ...quotes.flatMap((one) => quoted(one, show))];
  return insideTag(lines.join("\n"));
}

const adviceFor = (violations: ReadonlyArray<Violation>): Array<string> => violations.map(({ rule }) => ADVICE[rule]);

export function writeRefusal(violations: ReadonlyArray<Violation>, show: Show): string {
  const head = "Nothing was written, because the change breaks a module contract.";
  return compose(head, violations, adviceFor(violations), show);
}

/** `mayRestore`: the path is in breach, and the command may be an attempt to mend that. */
export function shellRefusal(violation: Violation, by: string, mayRestore: boolean, show: Show): string {
  const head = `The command was not run, because \`${oneLine(by)}\` would change a readonly path.`;
  const advice = mayRestore ? ["To put the old content back, use the write or edit tool."] : adviceFor([violation]);
  return compose(head, [violation], advice, show);
}

function mending(violations: ReadonlyArray<Violation>): Array<string> {
  return violations.map((violation) =>
    isReadonly(violation)
      ? "Put each readonly path back as it was: you may write its exact old content, and remove a file that is new."
      : "Take the new exports and imports out again.",
  );
}

export interface Reverted {
  readonly paths: ReadonlyArray<string>;
  readonly savedAs: string;
}

export function breachNotice(violations: ReadonlyArray<Violation>, reverted: Reverted | undefined, show: Show): string {
  const restored = new Set(reverted?.paths);
  const standing = violations.filter(({ path }) => !restored.has(path));
  const advice = mending(standing);
  if (reverted !== undefined && restored.size > 0) {
    const names = someOf([...restored].map(show), MOST_VIOLATIONS);
    const saved = `Put back as before the call: ${names}. What that replaced is saved as ${reverted.savedAs}.`;
    advice.unshift(`${saved} The call's other changes stay.`);
  }
  return compose("This call broke a module contract.", violations, advice, show);
}

export function reminderText(violations: ReadonlyArray<Violation>, show: Show): string {
  const head = "Before you finish: a module contract that you broke is still broken.";
  return compose(head, violations, mending(violations), show);
}

/** One line for the user. */
export function breachSummary(violations: ReadonlyArray<Violation>, show: Show): string {
  const paths = [...new Set(violations.map(({ path }) => path))];
  const files = [...new Set(violations.map(({ module }) => module.file))];
  const where = `${counted(paths.length, "file")}: ${someOf(paths.map(show), 3)}`;
  return `gate: the agent broke the contract of ${someOf(files.map(show), 2)} in ${where}`;
}

/** It depends on the settings alone, so that the prompt stays the same while contracts change. */
export function promptText({ descriptorFileName, descriptorReadonly }: GateSettings): string {
  const name = insideTag(oneLine(descriptorFileName));
  const ownership = {
    file: ` You cannot change, remove or add a ${name}.`,
    frontmatter: ` You may edit the prose of a ${name}, but not its frontmatter.`,
    off: "",
  }[descriptorReadonly];
  return [
    `A directory with a ${name} is a module. The file's frontmatter is a contract, checked on every edit, write and ` +
      `shell command, and its prose explains the module. Read it before you work there.${ownership}`,
    "- readonly: paths that you may not change, create or remove.",
    "- visible: the only names that the module may newly export, and that outsiders may import.",
    "- sealed: files that gain no export.",
    "- interface: the only file that outsiders may import; visible then applies to it alone.",
    "- imports: what the module may depend on (allow, deny).",
    `Do not work round a refusal that starts with "gate:". ${LAST_RESORT}`,
  ].join("\n");
}
