// Where rule files live.
import { child } from "../paths/paths.ts";

export interface RuleFolder {
  readonly path: string;
  /** The directory that its globs start from. */
  readonly base: string;
  /** `nested` folders lie neither in the launch directory nor above it, and count once the agent goes there. */
  readonly origin: "project" | "user" | "nested";
  readonly endings: ReadonlyArray<string>;
}

/** Highest precedence first. */
const PROJECT_FOLDERS: ReadonlyArray<readonly [string, ReadonlyArray<string>]> = [
  [".pi/rules", [".md"]],
  [".agents/rules", [".md"]],
  [".claude/rules", [".md"]],
  [".cursor/rules", [".mdc", ".md"]],
  [".github/instructions", [".instructions.md"]],
];

export function projectFolders(base: string, origin: "project" | "nested"): ReadonlyArray<RuleFolder> {
  return PROJECT_FOLDERS.map(([name, endings]) => ({ path: child(base, name), base, origin, endings }));
}

export function userFolders(places: {
  readonly agentDirectory: string;
  readonly home: string;
  readonly launchDirectory: string;
}): ReadonlyArray<RuleFolder> {
  const { agentDirectory, home, launchDirectory: base } = places;
  const paths = [child(agentDirectory, "rules"), child(home, ".agents/rules"), child(home, ".claude/rules")];
  return paths.map((path) => ({ path, base, origin: "user", endings: [".md"] }));
}

/** The base directory of the rule folder that a path lies in, if it lies in one. */
export function baseOf(path: string): string | undefined {
  const starts = PROJECT_FOLDERS.map(([name]) => path.indexOf(`/${name}/`)).filter((index) => index >= 0);
  return starts.length === 0 ? undefined : path.slice(0, Math.min(...starts)) || "/";
}

/** The name of the rule at a path inside a folder, or `undefined` if such a file is no rule there. */
export function ruleName({ endings }: RuleFolder, inside: string): string | undefined {
  const ending = endings.find((candidate) => inside.toLowerCase().endsWith(candidate));
  return ending === undefined ? undefined : inside.slice(0, -ending.length);
}

/** How many files each folder may load, so that one huge folder does not crowd out the small ones. */
export function shareOut(counts: ReadonlyArray<number>, limit: number): ReadonlyArray<number> {
  const shares = counts.map(() => 0);
  let left = limit;
  const smallestFirst = [...counts.entries()].toSorted(([, a], [, b]) => a - b);
  for (const [rank, [index, count]] of smallestFirst.entries()) {
    const share = Math.min(count, Math.floor(left / (counts.length - rank)));
    shares[index] = share;
    left -= share;
  }
  return shares;
}
