// The user's yes: what it covers, and the words in which it is asked for and given.
import * as TextDiff from "effect/TextDiff";
import { isWithin, type Show } from "../paths/paths.ts";
import { counted, oneLine, someOf } from "../text/text.ts";
import { type Amendment, describeEntry } from "./amendment.ts";
import { importKey } from "./contract.ts";
import { GATE_OF, isReadonly, violationKey, type ViolatedKey, type Violation } from "./violation.ts";
import type { CommandNames } from "../host/command-names.ts";

/** A refusal is first, since a dialog may open just as the user presses Enter for something else. */
export const CHOICES = { refuse: "Refuse", once: "Allow once", always: "Add to the contract" } as const;

/** What a refused call would do. */
export type Attempt =
  | { readonly _tag: "Command"; readonly command: string }
  | { readonly _tag: "Files"; readonly files: ReadonlyArray<FileAttempt> };

export interface FileAttempt {
  readonly path: string;
  readonly before: string;
  /** `undefined` where the new text cannot be told. */
  readonly after: string | undefined;
}

// With these, the usual question and its options fit a terminal of 80 by 24.
const MOST_KINDS = 4;
const MOST_NAMES = 6;
const MOST_LINES = 5;
const MOST_CHARACTERS = 140;
const MOST_EDITS = 400;

const WHY: Readonly<Record<Exclude<ViolatedKey, "hidden">, string>> = {
  readonly: "readonly",
  generated: "generated",
  descriptor: "a descriptor",
  frontmatter: "a descriptor's frontmatter",
  "new-descriptor": "a new descriptor inside a module",
  settings: "the settings of pi-belay",
  ignored: "it would make git ignore the module",
  unlisted: "not in visible",
  modifier: "in visible with another modifier",
  sealed: "the file is sealed",
  interfaceFile: "not through the interface file",
  denied: "in imports.deny",
  "not-allowed": "not in imports.allow",
};

/** Equal when the same violation of the same file comes again. */
export function identityOf(violation: Violation): string {
  return `${violation.path}\0${violationKey(violation)}`;
}

/** Tests whether the user has allowed a violation. A yes to `cp -r new locked` covers each file that arrives there. */
export function isCovered(allowed: ReadonlyArray<Violation>): (violation: Violation) => boolean {
  const identities = new Set(allowed.map(identityOf));
  const locked = allowed.filter(isReadonly);
  return (violation) =>
    identities.has(identityOf(violation)) ||
    locked.some(({ path }) => path !== violation.path && isWithin(path, violation.path));
}

function changedLines(before: string, after: string): Array<string> {
  return TextDiff.lines(before, after, { maxEdits: MOST_EDITS }).flatMap(({ _tag, items }) =>
    _tag === "Equal" ? [] : items.map((line) => `${_tag === "Insert" ? "+" : "-"} ${line.trimEnd()}`),
  );
}

/** Equal for the same edit, though the rest of the file has changed since. */
export function gistOf(attempt: Attempt): string {
  if (attempt._tag === "Command") return attempt.command;
  return attempt.files
    .flatMap(({ path, before, after }) => [path, ...(after === undefined ? ["unknown"] : changedLines(before, after))])
    .join("\n");
}

const clipped = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).toWellFormed()} …` : text;

function firstOf(lines: ReadonlyArray<string>, most: number): Array<string> {
  return lines.length <= most ? [...lines] : [...lines.slice(0, most - 1), `  and ${lines.length - most + 1} more`];
}

const indented = (line: string): string => `  ${clipped(line)}`;
const excerpt = (lines: ReadonlyArray<string>): Array<string> => firstOf(lines.map(indented), MOST_LINES);

function describeFile({ path, before, after }: FileAttempt, showsLines: boolean, show: Show): Array<string> {
  const file = oneLine(show(path));
  if (after === undefined) return [`What the call will write to ${file} cannot be told.`];
  const lines = changedLines(before, after);
  const added = lines.filter((line) => line.startsWith("+")).length;
  const size = `The change adds ${counted(added, "line")} to ${file} and removes ${lines.length - added}`;
  return showsLines ? [`${size}:`, ...excerpt(lines)] : [`${size}.`];
}

function describeAttempt(attempt: Attempt, isOfDescriptor: boolean, show: Show): Array<string> {
  if (attempt._tag === "Command") return ["The command:", ...excerpt(attempt.command.trim().split("\n"))];
  // One of several files may be a descriptor, whose change the user must see.
  const lines = attempt.files.flatMap((file) => describeFile(file, isOfDescriptor || attempt.files.length > 1, show));
  return firstOf(lines, 3 * MOST_LINES);
}

/** `adds refund to visible`, for each list. A descriptor is named unless it is the `known` one. */
function describeAmendments(
  amendments: ReadonlyArray<Amendment>,
  verbs: Record<"add" | "remove", string>,
  show: Show,
  known?: string,
): string {
  const changes = Map.groupBy(amendments, ({ isRemoval }) => isRemoval === true);
  const sentences = [...changes].map(([isRemoval, all]) => {
    const lists = Map.groupBy(all, ({ key, file }) => (file === known ? key : `${key} in ${show(file)}`));
    const entries = [...lists].map(
      ([list, own]) => `${someOf(own.map(describeEntry), MOST_NAMES)} ${isRemoval ? "from" : "to"} ${list}`,
    );
    return `${isRemoval ? verbs.remove : verbs.add} ${entries.join("; ")}`;
  });
  return oneLine(sentences.join(", and "));
}

/** A line for each way in which a contract is broken, so that many violations take little room. */
function describeViolations(violations: ReadonlyArray<Violation>, show: Show, known?: string): Array<string> {
  const kinds = Map.groupBy(violations, ({ rule, module }) => `${rule} ${module.file}`);
  return [...kinds.values()].flatMap((all) =>
    all.slice(0, 1).map(({ rule, module }) => {
      const verb = { readonly: "changes", export: "exports", sealed: "exports", import: "imports" }[GATE_OF[rule]];
      const names = new Set(all.map((one) => (isReadonly(one) ? show(one.path) : one.name)));
      const why = rule === "hidden" ? `not in ${importKey(module.contract)}` : WHY[rule];
      const where = module.file === known ? "" : ` (${show(module.file)})`;
      return oneLine(`- ${verb} ${someOf([...names], MOST_NAMES)}: ${why}${where}`);
    }),
  );
}

export function consentQuestion(
  violations: ReadonlyArray<Violation>,
  { attempt, isOfDescriptor }: { readonly attempt: Attempt; readonly isOfDescriptor: boolean },
  amendments: ReadonlyArray<Amendment> | undefined,
  show: Show,
): { readonly title: string; readonly lines: ReadonlyArray<string> } {
  const { file = "", prose = "" } = violations[0]?.module ?? {};
  const subject = violations[0]?.rule === "settings" ? "settings in" : "contract of";
  const [paragraph = ""] = prose.replace(/^#.*\n+/, "").split(/\n\s*\n/, 1);
  const adds =
    amendments &&
    `"${CHOICES.always}" ${describeAmendments(amendments, { add: "adds", remove: "removes" }, show, file)}.`;
  return {
    title: `Let the agent ${isOfDescriptor ? "change" : "break"} the ${subject} ${oneLine(show(file))}?`,
    lines: [
      ...(paragraph === "" || isOfDescriptor ? [] : [`> ${clipped(paragraph.replace(/\s+/g, " "))}`]),
      ...firstOf(describeViolations(violations, show, file), MOST_KINDS),
      ...describeAttempt(attempt, isOfDescriptor, show),
      ...(adds === undefined ? [] : [adds]),
    ],
  };
}

/** How a refusal ends, by what has become of the user's yes. */
export const CLOSINGS = {
  willAsk:
    "Rethink the design first. If the task cannot be done without this change, send the same change again, " +
    "which puts it to the user.",
  declined:
    "This was put to the user, who did not allow it, so the refusal stands. Do not send it again, or reach the same " +
    "end by other means: go on without it, or tell the user what it holds up.",
  byCommand: (command: string): string =>
    `If you cannot comply, rethink the design, or put the trade-off to the user, who can let it through with ${command}.`,
} as const;

export const NOTHING_REFUSED = "The gates have refused nothing that waits for your yes.";

export function cannotBeListed({ allow }: CommandNames): string {
  const once = allow === undefined ? "" : `, or let the change through once with ${allow}`;
  return `No entry in a contract would allow the last refused change, so nothing was added. Edit the descriptor yourself${once}.`;
}

export function allowedReport(violations: ReadonlyArray<Violation>, show: Show): Array<string> {
  const broken = describeViolations(violations, show);
  return ["Allowed once, a call that:", ...broken, "Tell the agent to send the change again."];
}

export function amendedReport(amendments: ReadonlyArray<Amendment>, show: Show): string {
  const done = describeAmendments(amendments, { add: "added", remove: "removed" }, show);
  return `${done.charAt(0).toUpperCase()}${done.slice(1)}. Tell the agent to send the change again.`;
}
