// What `belay check` finds, as data and in its three formats.
import { rootOf, shortPath } from "../paths/paths.ts";
import { describeProblem, type Problem } from "../text/problem.ts";
import { counted, oneLine } from "../text/text.ts";
import { describeViolation } from "./messages.ts";
import { GATE_OF, type Violation } from "./violation.ts";

export interface ViolationRecord {
  readonly gate: "readonly" | "export" | "sealed" | "import";
  readonly file: string;
  readonly line: number | undefined;
  /** The import, the export, or the readonly entry. */
  readonly name: string;
  readonly descriptor: string;
  readonly message: string;
}

/** Paths are from the project's root. */
export interface CheckRecord {
  readonly violations: ReadonlyArray<ViolationRecord>;
  /** What is wrong with a descriptor or a setting, or could not be checked. The weightier ones first. */
  readonly findings: ReadonlyArray<{
    readonly file: string;
    readonly line?: number | undefined;
    readonly message: string;
    readonly isError: boolean;
  }>;
  /** How many files were checked. */
  readonly files: number;
  readonly contracts: number;
}

/** What a check found, before its violations are put into words. */
export interface CheckResult extends Omit<CheckRecord, "violations"> {
  readonly violations: ReadonlyArray<Violation>;
}

export function checkRecord(result: CheckResult, { root }: { readonly root: string }): CheckRecord {
  // Each format has its own escapes, so a path stays as it is.
  const name = (path: string): string => shortPath(root, path);
  const violations = result.violations.map((violation) => ({
    gate: GATE_OF[violation.rule],
    file: name(violation.path),
    line: violation.line,
    name: violation.name,
    descriptor: name(violation.module.file),
    message: describeViolation(violation, name),
  }));
  return { ...result, violations };
}

type Severity = "error" | "warning";

const MOST_WARNINGS_AS_TEXT = 50;

function closingLine({ violations, findings, files, contracts }: CheckRecord): string {
  const errors = findings.filter(({ isError }) => isError).length;
  const found = [
    counted(violations.length, "violation"),
    ...(errors > 0 ? [counted(errors, "error")] : []),
    ...(findings.length > errors ? [counted(findings.length - errors, "warning")] : []),
  ];
  return `Checked ${counted(files, "file")} against ${counted(contracts, "contract")}: ${found.join(", ")}.`;
}

/** What matters most comes last, where a terminal leaves it in view. */
export function asText(record: CheckRecord, paint: (severity: Severity, text: string) => string): Array<string> {
  const line = (severity: Severity, problem: Problem): string =>
    describeProblem({ ...problem, message: "" }) + `${paint(severity, `${severity}:`)} ${oneLine(problem.message)}`;
  const warnings = record.findings.filter(({ isError }) => !isError);
  const errors = [...record.findings.filter(({ isError }) => isError), ...record.violations];
  const rest = warnings.length - MOST_WARNINGS_AS_TEXT;
  return [
    ...warnings.slice(0, MOST_WARNINGS_AS_TEXT).map((warning) => line("warning", warning)),
    ...(rest > 0 ? [`and ${counted(rest, "more warning")}; belay check --format json lists them all`] : []),
    ...errors.map((error) => line("error", error)),
    closingLine(record),
  ];
}

export function asJson({ violations, findings, files }: CheckRecord): string {
  return JSON.stringify({ violations, warnings: findings.map(describeProblem), files }, undefined, 2);
}

function annotation(severity: Severity, { file, line, message }: Problem): string {
  const data = (text: string): string => oneLine(text.replace(/[%\r\n]/g, encodeURIComponent));
  const property = data(file).replace(/[:,]/g, encodeURIComponent);
  return `::${severity} file=${property}${line === undefined ? "" : `,line=${line}`}::${data(message)}`;
}

/** GitHub names files from the top of the repository; `prefix` leads from there to the project. */
export function asAnnotations(record: CheckRecord, prefix: string): Array<string> {
  const placed = (problem: Problem): Problem =>
    rootOf(problem.file) === "" ? { ...problem, file: prefix + problem.file } : problem;
  return [
    ...record.violations.map((violation) => annotation("error", placed(violation))),
    ...record.findings.map((finding) => annotation(finding.isError ? "error" : "warning", placed(finding))),
    closingLine(record),
  ];
}
