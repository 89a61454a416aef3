import { oneLine } from "./text.ts";

/** Something wrong in a file that a person wrote. */
export interface Problem {
  /** As it is shown: relative to the project where it lies inside. */
  readonly file: string;
  readonly line?: number | undefined;
  readonly message: string;
}

export function describeProblem({ file, line, message }: Problem): string {
  return oneLine(`${file}${line === undefined ? "" : `:${line}`}: ${message}`);
}
