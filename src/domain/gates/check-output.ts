// The three formats of `belay check`.
import { rootOf } from "../paths/paths.ts";
import { describeProblem, type Problem } from "../text/problem.ts";
import { counted, oneLine, printable } from "../text/text.ts";
import type { Show } from "./contract.ts";
import { describeViolation } from "./messages.ts";
import type { Finding } from "./report.ts";
import { GATE_OF, type Violation } from "./violation.ts";

export interface CheckResult {
  readonly violations: ReadonlyArray<Violation>;
  /** The weightier ones first. */
  readonly findings: ReadonlyArray<Finding>;
  /** How many files were checked. */
  readonly files: number;
  readonly contracts: number;
}

export type Severity = "error" | "warning";

const MOST_WARNINGS_AS_TEXT = 50;

function problemOf(violation: Violation, show: Show): Problem {
  return { file: show(violation.path), line: violation.line, message: describeViolation(violation, show) };
}

function closingLine({ violations, findings, files, contracts }: CheckResult): string {
  const errors = findings.filter(({ isError }) => isError).length;
  const found = [
    counted(violations.length, "violation"),
    ...(errors > 0 ? [counted(errors, "error")] : []),
    ...(findings.length > errors ? [counted(findings.length - errors, "warning")] : []),
  ];
  return `Checked ${counted(files, "file")} against ${counted(contracts, "contract")}: ${found.join(", ")}.`;
}

/** What matters most comes last, where a terminal leaves it in view. */
export function asText(result: CheckResult, show: Show, paint: (severity: Severity, text: string) => string): string {
  const line = (severity: Severity, problem: Problem): string =>
    describeProblem({ ...problem, message: "" }) + `${paint(severity, `${severity}:`)} ${oneLine(problem.message)}`;
  const warnings = result.findings.filter(({ isError }) => !isError);
  const rest = warnings.length - MOST_WARNINGS_AS_TEXT;
  return [
    ...warnings.slice(0, MOST_WARNINGS_AS_TEXT).map((warning) => line("warning", warning)),
    ...(rest > 0 ? [`and ${counted(rest, "more warning")}; --format json lists them all`] : []),
    ...result.findings.filter(({ isError }) => isError).map((error) => line("error", error)),
    ...result.violations.map((violation) => line("error", problemOf(violation, show))),
    closingLine(result),
  ].join("\n");
}

/** `name` gives a path as it is, since JSON has its own escapes. */
export function asJson({ violations, findings, files }: CheckResult, name: Show): string {
  const listed = violations.map((violation) => ({
    gate: GATE_OF[violation.rule],
    file: name(violation.path),
    line: violation.line,
    name: violation.name,
    descriptor: name(violation.module.file),
    message: describeViolation(violation, name),
  }));
  return printable(
    JSON.stringify({ violations: listed, warnings: findings.map(describeProblem), files }, undefined, 2),
  );
}

function annotation(severity: Severity, { file, line, message }: Problem): string {
  const data = (text: string): string => oneLine(text.replace(/[%\r\n]/g, encodeURIComponent));
  const property = data(file).replace(/[:,]/g, encodeURIComponent);
  return `::${severity} file=${property}${line === undefined ? "" : `,line=${line}`}::${data(message)}`;
}

/** GitHub names files from the top of the repository; `prefix` leads from there to the project. */
export function asAnnotations(result: CheckResult, name: Show, prefix: string): string {
  const placed = (problem: Problem): Problem =>
    rootOf(problem.file) === "" ? { ...problem, file: prefix + problem.file } : problem;
  return [
    ...result.violations.map((violation) => annotation("error", placed(problemOf(violation, name)))),
    ...result.findings.map((finding) => annotation(finding.isError ? "error" : "warning", placed(finding))),
    closingLine(result),
  ].join("\n");
}
