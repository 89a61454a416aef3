import type { InterfaceException, Module } from "./contract.ts";

/** Each way to break a contract, and the gate that it belongs to. */
export const GATE_OF = {
  readonly: "readonly",
  generated: "readonly",
  descriptor: "readonly",
  frontmatter: "readonly",
  "new-descriptor": "readonly",
  settings: "readonly",
  ignored: "readonly",
  unlisted: "export",
  modifier: "export",
  sealed: "sealed",
  hidden: "import",
  interfaceFile: "import",
  denied: "import",
  "not-allowed": "import",
} as const;

export type ViolatedKey = keyof typeof GATE_OF;

export interface Violation {
  readonly rule: ViolatedKey;
  readonly path: string;
  readonly line: number;
  /** The export, the imported name, the specifier, or the readonly entry. */
  readonly name: string;
  /** The module whose descriptor sets the rule. */
  readonly module: Module;
  /** What the rule would take instead, or the entry that refuses. */
  readonly entries?: ReadonlyArray<string>;
  /** What is depended on, however its specifier is spelled. */
  readonly subject?: string;
  /** The sealed file or the interface file that gains the export through its `export *`. */
  readonly passedOnBy?: string;
  /** What the list would need to allow just this: a modifier, or entries of `imports`. */
  readonly lacking?: ReadonlyArray<string>;
  /** What `interface` would need to allow just this. */
  readonly exception?: InterfaceException;
}

/** Equal for the same breach in two versions of a file, wherever it stands in them. */
export function violationKey({ rule, module, name, subject }: Violation): string {
  return `${rule}\0${module.directory}\0${subject ?? name}`;
}

/** The files that these violations are in, each once. */
export function violatedPaths(violations: ReadonlyArray<Violation>): Array<string> {
  return [...new Set(violations.map(({ path }) => path))];
}

export function isReadonly({ rule }: Violation): boolean {
  return GATE_OF[rule] === "readonly";
}
