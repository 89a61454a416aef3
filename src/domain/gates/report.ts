// What the user reads about contracts.
import { baseName, isWithin, type Show } from "../paths/paths.ts";
import { describeProblem, type Problem } from "../text/problem.ts";
import { counted, oneLine, someOf } from "../text/text.ts";
import {
  describeException,
  type GateSettings,
  type ListedName,
  listsOf,
  type Module,
  type ModuleChain,
  textsOf,
} from "./contract.ts";
import { exportLimit } from "./exports.ts";
import { describeViolation } from "./messages.ts";
import type { Violation } from "./violation.ts";
import { entranceOf, exposedIn, interfaceFileOf, namesOf } from "./visibility.ts";
import type { CommandNames } from "../host/command-names.ts";

export interface Finding extends Problem {
  /** An error means that a rule is not in force, because it could not be read. Anything else is a warning. */
  readonly isError: boolean;
}

export const warningAt = (file: string, message: string): Finding => ({ file, message, isError: false });
export const errorAt = (file: string, message: string): Finding => ({ file, message, isError: true });

/** What the gates have done in this session. */
export interface GateCounts {
  refusals: number;
  breaches: number;
}

const WIDTH = 76;
const MOST_IN_NOTICE = 8;
const MOST_IN_LIST = 12;
const MOST_IN_EXPLANATION = 30;
const MOST_FILES_APART = 3;

export function flawsOf({ file, flaws }: Module, show: Show): Array<Finding> {
  return flaws.map((flaw) => ({ file: show(file), ...flaw }));
}

/** Exports outside `visible` may stay, so they are warnings: one for each file, or one for a module full of them. */
export function unlistedExports(found: ReadonlyArray<Violation>, show: Show): Array<Finding> {
  return [...Map.groupBy(found, ({ module }) => show(module.file))].flatMap(([descriptor, own]): Array<Finding> => {
    const byFile = Map.groupBy(own, ({ path }) => show(path));
    if (byFile.size > MOST_FILES_APART) {
      const files = someOf([...byFile.keys()], 2);
      return [warningAt(descriptor, `${own.length} exports are not in the visible list, in ${files}`)];
    }
    return [...byFile].map(([file, exports]) => {
      const names = exports.map(({ name }) => name);
      const message = `exported, but not in the visible list of ${descriptor}: ${someOf(names, MOST_IN_LIST)}`;
      return { file, line: exports[0]?.line, message, isError: false };
    });
  });
}

export function problemNotice(findings: ReadonlyArray<Finding>, { gates }: CommandNames): string {
  const lines = findings.toSorted((a, b) => Number(b.isError) - Number(a.isError)).map(describeProblem);
  if (lines.length === 1) return `gate: ${lines.join()}`;
  const rest = lines.length > MOST_IN_NOTICE ? [`and ${lines.length - MOST_IN_NOTICE} more: see ${gates}`] : [];
  const head = `gate: ${lines.length} problems in module contracts`;
  return [head, ...lines.slice(0, MOST_IN_NOTICE), ...rest].join("\n  ");
}

export function summarise(contracts: number, problems: number, { refusals, breaches }: Readonly<GateCounts>): string {
  if (contracts === 0 && problems === 0) return "no contracts";
  const parts = [counted(contracts, "contract"), counted(refusals, "refusal"), counted(breaches, "breach", "breaches")];
  return [...parts, ...(problems > 0 ? [counted(problems, "problem")] : [])].join(", ");
}

/** Wraps `text` at spaces. The first line starts with `lead`, and the others are indented as far. */
function hanging(lead: string, text: string): Array<string> {
  const lines: Array<string> = [];
  let line = "";
  for (const word of oneLine(text).split(" ")) {
    if (line !== "" && lead.length + line.length + word.length >= WIDTH) {
      lines.push(line);
      line = "";
    }
    line += line === "" ? word : ` ${word}`;
  }
  return [...lines, line].map((one, index) => (index === 0 ? lead : " ".repeat(lead.length)) + one);
}

const row = (label: string, text: string): Array<string> => hanging(`  ${label.padEnd(11)}`, text);
const spelled = ({ text, modifier }: ListedName): string => (modifier === undefined ? text : `${text} as ${modifier}`);
const some = (entries: ReadonlyArray<string>, most: number): string => someOf(entries, most) || "nothing";

function contractRows({ contract, impliedInterface }: Module): Array<string> {
  const lists = listsOf(contract, spelled);
  lists.exposes = contract.exposes && textsOf(contract.exposes);
  if (impliedInterface !== undefined) lists.interface = [`${baseName(impliedInterface)} (implied)`];
  const rows = Object.entries(lists).flatMap(([key, entries]) =>
    entries === undefined ? [] : row(key.replace("imports.", ""), some(entries, MOST_IN_LIST)),
  );
  return rows.length > 0 ? rows : ["  no limits"];
}

function problemLines(findings: ReadonlyArray<Finding>): Array<string> {
  const lines = findings.flatMap((one) => hanging("- ", describeProblem(one)));
  return findings.length === 0 ? [] : ["", `${counted(findings.length, "problem")}:`, ...lines];
}

export function listContracts(
  modules: ReadonlyArray<Module>,
  findings: ReadonlyArray<Finding>,
  gateSettings: GateSettings,
  { root, show, commands }: { readonly root: string; readonly show: Show; readonly commands: CommandNames },
): Array<string> {
  const where = isWithin(gateSettings.sourceRoot, root) ? "the project" : show(gateSettings.sourceRoot);
  const head =
    modules.length === 0
      ? `No contracts in ${where}. Write a ${gateSettings.descriptorFileName}, or run ${commands.init}.`
      : `${counted(modules.length, "contract")} in ${where} (shell: ${gateSettings.shell}, imports: ${gateSettings.imports})`;
  const contracts = modules.flatMap((module) => ["", show(module.file), ...contractRows(module)]);
  return [...hanging("", head), ...contracts, ...problemLines(findings)];
}

export interface Subject {
  readonly path: string;
  readonly kind: "source" | "exempt" | "directory" | "other";
  readonly chain: ModuleChain;
  readonly locked: Violation | undefined;
}

function exportsText({ path, kind, chain }: Subject, show: Show): string {
  const [module] = chain;
  const interfaceFile = module === undefined ? undefined : interfaceFileOf(module);
  const limit = exportLimit(chain, kind === "directory" ? (interfaceFile ?? path) : path);
  if (limit === undefined)
    return interfaceFile === undefined ? "free" : `free: only ${show(interfaceFile)} is the module's interface`;
  if (limit.listed === undefined) return `none may be added: sealed by ${show(limit.module.file)}`;
  const where = kind === "directory" && interfaceFile !== undefined ? `${show(interfaceFile)} ` : "";
  return `${where}may add ${some(limit.listed.map(spelled), MOST_IN_EXPLANATION)} (visible in ${show(limit.module.file)})`;
}

function importRows({ chain }: Subject, show: Show): Array<string> {
  const list = (entries: ReadonlyArray<string>): string => some(entries, MOST_IN_EXPLANATION);
  return chain.flatMap((module) => {
    const { allow, deny } = module.contract;
    const interfaceFile = entranceOf(module);
    const listed = exposedIn(chain, module);
    const by = `(${show(module.file)})`;
    const names = listed === undefined ? "anything" : list(namesOf(listed));
    const through = interfaceFile === undefined ? "" : `, only from ${show(interfaceFile)}`;
    const exceptions = module.contract.interfaceExceptions.map(describeException);
    const also = exceptions.length === 0 ? "" : `, and ${list(exceptions)}`;
    const outsiders = `of ${show(module.directory)} may import ${names}${through}${also} ${by}`;
    return [
      ...(allow === undefined ? [] : row("imports", `from outside, only ${list(textsOf(allow))} ${by}`)),
      ...(deny.length === 0 ? [] : row("imports", `never ${list(textsOf(deny))} ${by}`)),
      ...(interfaceFile === undefined && listed === undefined ? [] : row("outsiders", outsiders)),
    ];
  });
}

function lockRows({ file, contract }: Module, show: Show): Array<string> {
  return (["readonly", "generated"] as const).flatMap((key) => {
    const entries = textsOf(contract[key]);
    return entries.length === 0 ? [] : row(key, `${some(entries, MOST_IN_EXPLANATION)} (${show(file)})`);
  });
}

/** What applies to a path, and why. */
export function explainPath(subject: Subject, gateSettings: GateSettings, show: Show): Array<string> {
  const { path, kind, chain, locked } = subject;
  if (chain.length === 0) {
    const isCovered = isWithin(gateSettings.sourceRoot, path);
    const why = isCovered ? "in no module" : `outside the source root, ${show(gateSettings.sourceRoot)}`;
    const imports =
      kind === "source" && gateSettings.imports === "check" ? " What it imports from a module must be open to it." : "";
    return hanging("", `${show(path)} lies ${why}, so no contract covers it.${imports}`);
  }
  const refused = locked?.rule === "generated" ? "refused by hand" : "refused";
  const hasCode = kind === "source" || kind === "directory";
  return [
    show(path),
    ...row("module", chain.map(({ file }) => show(file)).join(", inside ")),
    ...row("changes", locked === undefined ? "allowed" : `${refused}: ${describeViolation(locked, show)}`),
    ...(kind === "directory" ? chain.flatMap((module) => lockRows(module, show)) : []),
    ...(kind === "exempt" ? row("exports", "free, as are its imports (gates.exempt)") : []),
    ...(hasCode ? row("exports", exportsText(subject, show)) : []),
    ...(hasCode && gateSettings.imports === "check" ? importRows(subject, show) : []),
    ...problemLines(chain.flatMap((module) => flawsOf(module, show))),
  ];
}
