// Uses of git that change no file, apart from its own cache of file times in the index.
import { readKnownArguments } from "./options.ts";

const INSPECTS =
  /^(?:status|log|diff|show|blame|grep|shortlog|ls-files|ls-tree|rev-parse|rev-list|cat-file|merge-base|show-ref|for-each-ref|check-ignore|diff-tree|name-rev|describe)$/;

/** In full, since git takes an abbreviation for any long option, `--output` among them. */
const LONG_OPTIONS: ReadonlySet<string> = new Set(
  `abbrev abbrev-commit abbrev-ref absolute-git-dir after all always author before branch branches cached check color
  color-words committer contains count date date-order decorate deleted diff-filter directory error-unmatch
  exclude-standard exit-code extended-regexp files-with-matches find-copies find-renames first-parent fixed-strings follow
  format full-history full-name git-common-dir git-dir graph grep heads ignore-all-space ignore-case ignore-space-change
  ignored is-ancestor is-inside-work-tree left-right line-number line-porcelain long max-count merge-base merges modified
  name-only name-status no-abbrev no-color no-commit-id no-decorate no-ext-diff no-index no-merges no-patch no-renames
  numbered numstat oneline others parents patch porcelain pretty quiet raw relative remotes reverse short shortstat
  show-cdup show-prefix show-toplevel since skip sort stage staged stat summary symbolic-full-name tags topo-order unified
  until untracked untracked-files verbose verify word-diff word-regexp`.split(/\s+/),
);

function inspects(args: ReadonlyArray<string>): boolean {
  return args.every((arg) =>
    arg.startsWith("--") ? arg === "--" || LONG_OPTIONS.has(arg.slice(2).split("=")[0] ?? "") : !/^-\w*O/.test(arg),
  );
}

/** An operand names a branch or tag to make, unless an option turns it into a pattern. */
function lists(words: ReadonlyArray<string>, flags: string): boolean {
  const args = readKnownArguments(words, `l list no-color ${flags}`, { valued: "sort format" });
  return args !== undefined && (args.operands.length === 0 || args.has("l list contains merged no-merged points-at"));
}

/** `git config user.name` prints the value, and with one more operand it would set it. */
function readsConfig(words: ReadonlyArray<string>): boolean {
  const reading = "l list get get-all get-regexp";
  const args = readKnownArguments(words, `${reading} global local show-origin`, { ordered: true });
  if (args === undefined) return false;
  return args.has(reading) || (args.operands.length === 1 && args.operands[0]?.includes(".") === true);
}

export function gitOnlyReads(words: ReadonlyArray<string>): boolean {
  const global = readKnownArguments(words, "P no-pager no-optional-locks version", { valued: "C", ordered: true });
  if (global === undefined) return false;
  const [name = "", ...args] = words.slice(words.length - global.operands.length);
  const [action = "", ...rest] = args;
  switch (name) {
    case "":
      return global.operands.length === 0;
    case "branch":
      return lists(args, "a r v all remotes verbose show-current contains merged no-merged points-at");
    case "tag":
      return lists(args, "n contains merged no-merged points-at");
    case "remote":
      return args.every((arg) => arg === "-v") || action === "get-url";
    case "stash":
      return /^(?:list|show)$/.test(action) && inspects(rest);
    case "reflog":
      if (rest.some((arg) => /^(?:expire|delete|drop)$/.test(arg))) return false;
      return /^(?:show|-\d+|-n|)$/.test(action) && inspects(rest);
    case "worktree":
      return action === "list";
    case "config":
      return readsConfig(args);
    default:
      return INSPECTS.test(name) && inspects(args);
  }
}
