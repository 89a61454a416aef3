// What the user asks of /undo, /redo and /checkpoints.
import * as Result from "effect/Result";
import { splitWords } from "../../commands/words.ts";
import { oneLine } from "../../text/text.ts";

export interface UndoRequest {
  /**
   * A checkpoint's number or id, a range such as `2..4`, or `pre-undo-<k>`. A number takes the later ones with it.
   * Without it, the latest run that is not yet undone.
   */
  readonly target?: string | undefined;
  /** Only these, as the user typed them: relative to the launch directory, or absolute. */
  readonly paths?: ReadonlyArray<string> | undefined;
  /** Do not ask. */
  readonly yes?: boolean | undefined;
  /** In a conflict, take the old side. The file's other lines are merged. */
  readonly force?: boolean | undefined;
  /** In a conflict, keep what is there now. The file's other lines are merged. */
  readonly keep?: boolean | undefined;
  /** Take back the unsure changes too: all of them, or those at these absolute paths. */
  readonly unsure?: boolean | ReadonlyArray<string> | undefined;
  /** Take back what the runs did to HEAD, branches, tags, the stash and the index too. */
  readonly git?: boolean | undefined;
  /** Restore every covered path, whoever changed it. */
  readonly all?: boolean | undefined;
  /** Keep the runs that came after the target. */
  readonly only?: boolean | undefined;
  /** Reverse the latest undo of these runs that is not yet reversed. It takes no target. */
  readonly redo?: boolean | undefined;
}

/** What is wrong with a request, in whatever way it was made. */
export function contradictionIn({ keep, force, git, paths }: UndoRequest): string | undefined {
  if (keep === true && force === true)
    return "--keep and --force settle a conflict in opposite ways. Give one of them.";
  return git === true && paths !== undefined
    ? "--git takes back whole runs, so it cannot be used with paths."
    : undefined;
}

export interface DiffRequest {
  readonly target: string;
  readonly paths?: ReadonlyArray<string> | undefined;
}

export interface ListRequest {
  /** Also the checkpoints of other conversations. */
  readonly all: boolean;
  /** Only those that changed one of these. */
  readonly paths?: ReadonlyArray<string> | undefined;
}

interface Typed {
  readonly target: string | undefined;
  readonly paths: ReadonlyArray<string> | undefined;
  readonly flags: ReadonlyArray<string>;
}

export const FLAGS = {
  undo: ["--yes", "--keep", "--force", "--unsure", "--git", "--only", "--all", "--rewind"],
  redo: ["--yes", "--keep", "--force"],
  checkpoints: ["--all"],
} as const;

const USAGES: Readonly<Record<keyof typeof FLAGS, string>> = {
  undo: "[n | n..m | id] [--yes] [--keep | --force] [--unsure] [--git] [--only] [--all] [--rewind] [-- path...]",
  redo: "[--yes] [--keep | --force] [-- path...]",
  checkpoints: "[--all | n | n..m | id] [-- path...]",
};

const RUN = String.raw`(?:[1-9]\d{0,8}|[a-z][0-9a-z]{7})`;
const TARGET = new RegExp(String.raw`^(?:${RUN}(?:\.\.${RUN})?|pre-undo-[1-9]\d{0,8})$`);

/** `problemOf` says what else is wrong. The failure says what is wrong, and then gives the usage. */
function read(
  command: keyof typeof FLAGS,
  text: string,
  problemOf: (typed: Typed) => string | undefined,
): Result.Result<Typed, string> {
  const refuse = (message: string): Result.Result<never, string> =>
    Result.fail(`${oneLine(message)}\nUsage: /${command} ${USAGES[command]}`);
  const known: ReadonlyArray<string> = FLAGS[command];
  const all = splitWords(text);
  if (all === undefined) return refuse("A quote is not closed.");
  const divider = all.indexOf("--");
  const options = divider < 0 ? all : all.slice(0, divider);
  const paths = divider < 0 ? undefined : all.slice(divider + 1);
  if (paths?.length === 0 || paths?.includes("") === true) return refuse("Name a path after --.");

  const flags = options.filter((word) => word.startsWith("-"));
  const unknown = flags.find((word) => !known.includes(word));
  if (unknown !== undefined) return refuse(`There is no option ${unknown}.`);
  const [target, extra] = options.filter((word) => !flags.includes(word));
  if (target !== undefined && !TARGET.test(target))
    return refuse(`${target} is not a checkpoint's number or id. Paths go after --.`);
  if (extra !== undefined) return refuse(`Name one checkpoint, not also ${extra}. Paths go after --.`);
  const problem = problemOf({ target, paths, flags });
  return problem === undefined ? Result.succeed({ target, paths, flags }) : refuse(problem);
}

export function parseUndoArguments(text: string): Result.Result<UndoRequest & { readonly rewind: boolean }, string> {
  const typed = read("undo", text, ({ target, paths, flags }) => {
    if (flags.includes("--rewind") && paths !== undefined)
      return "--rewind takes back whole runs, so it cannot be used with paths.";
    const wide = flags.find((flag) => flag === "--rewind" || flag === "--all");
    const narrow = flags.includes("--only") ? "--only" : target?.includes("..") === true ? "a range" : undefined;
    return wide && narrow && `${wide} takes back the later runs too, so it cannot be used with ${narrow}.`;
  });
  return Result.map(typed, ({ target, paths, flags }) => ({
    target,
    paths,
    yes: flags.includes("--yes"),
    force: flags.includes("--force"),
    keep: flags.includes("--keep"),
    unsure: flags.includes("--unsure"),
    git: flags.includes("--git"),
    only: flags.includes("--only"),
    all: flags.includes("--all"),
    rewind: flags.includes("--rewind"),
  }));
}

export function parseRedoArguments(text: string): Result.Result<UndoRequest, string> {
  const typed = read("redo", text, ({ target }) => target && "It reverses the latest undo, and takes no number.");
  return Result.map(typed, ({ paths, flags }) => {
    return {
      redo: true,
      paths,
      yes: flags.includes("--yes"),
      force: flags.includes("--force"),
      keep: flags.includes("--keep"),
    };
  });
}

/** A diff, or the list. */
export function parseCheckpointsArguments(text: string): Result.Result<DiffRequest | ListRequest, string> {
  const typed = read("checkpoints", text, ({ target, flags }) =>
    target !== undefined && flags.length > 0 ? "--all is for the list." : undefined,
  );
  return Result.map(typed, ({ target, paths, flags }) =>
    target === undefined ? { all: flags.length > 0, paths } : { target, paths },
  );
}
