// Programs, and uses of programs, that change no file. A wrong yes here loses work, so only what is listed counts.
import { readSearch } from "./find.ts";
import { gitOnlyReads } from "./git-readers.ts";
import { type Arguments, readArguments, readKnownArguments } from "./options.ts";
import type { ExpandedWord } from "./state.ts";
import { awkOnlyPrints, sedOnlyPrints } from "./text-scripts.ts";

/** No argument makes these open a file's content, or write. */
const OPENS_NOTHING =
  /^(?:ls|stat|du|df|echo|pwd|cd|pushd|popd|which|type|sleep|true|false|:|exit|break|continue|tr|seq|basename|dirname|realpath|readlink|whoami|id|uname|nproc|printenv|ps)$/;
/** No argument makes these write. */
const ONLY_READS =
  /^(?:cat|head|tail|wc|[ef]?grep|cut|diff|cmp|comm|jq|nl|tac|rev|paste|join|fold|expand|column|od|hexdump|strings|cksum|md5sum|shasum|sha\d+sum|zcat)$/;

const SEARCH_VALUED = "e regexp f file m max-count A after-context B before-context C context";
const GREP_VALUED = `${SEARCH_VALUED} d directories D include exclude exclude-dir`;
const RG_VALUED = `${SEARCH_VALUED} g glob iglob t type T type-not d max-depth M max-columns r replace j threads E encoding color colors sort sortr max-filesize type-add ignore-file`;
const RG_FLAGS = `a b c F H h I i L l N n o P p q S s U u v w x 0 . text count count-matches fixed-strings with-filename no-filename ignore-case smart-case case-sensitive follow files files-with-matches files-without-match line-number no-line-number only-matching pcre2 pretty quiet multiline multiline-dotall invert-match word-regexp line-regexp null hidden no-ignore no-ignore-vcs heading no-heading column json vimgrep stats trim no-messages type-list max-columns-preview version`;

type ArgumentsCheck = (args: ReadonlyArray<string>) => boolean;

const using =
  (flags: string, valued = "", holds: (args: Arguments) => boolean = () => true, ordered = false): ArgumentsCheck =>
  (words) => {
    const args = readKnownArguments(words, flags, { valued, ordered });
    return args !== undefined && holds(args);
  };
/** A second operand would be the output file. */
const filter = (flags: string, valued: string): ArgumentsCheck =>
  using(flags, valued, ({ operands }) => operands.length < 2, true);

const AWK = using(
  "",
  "F v",
  ({ operands: [script = "", ...rest] }) => awkOnlyPrints(script) && !rest.some((word) => word?.startsWith("-")),
  true,
);
const SED = using("n E r s u z quiet silent regexp-extended", "e expression", (args) => {
  const scripts = args.has("e expression") ? args.values("e expression") : args.operands.slice(0, 1);
  return sedOnlyPrints(scripts.join("\n"));
});
/** `-v` evaluates a subscript. */
const TEST: ArgumentsCheck = (args) => !args.includes("-v");

const CHECKS: Readonly<Record<string, ArgumentsCheck>> = {
  "[": TEST,
  // Here a comparison of numbers evaluates its operands.
  "[[": (args) => !args.some((arg) => /^-(?:v|eq|ne|[lg][te])$/.test(arg)),
  awk: AWK,
  base64: filter("d D decode", "w wrap"),
  command: using("v V", "", (args) => args.has("v V"), true),
  date: using("u R utc", "d date r", ({ operands }) => operands.every((word) => word?.startsWith("+"))),
  env: (args) => args.length === 0,
  file: using("b i I L h k brief mime mime-type mime-encoding dereference"),
  find: (args) => readSearch(args).onlyLists,
  gawk: AWK,
  git: gitOnlyReads,
  gsed: SED,
  printf: ([format = ""]) => !/^-(?:v|-$)|%[^a-zA-Z%]*[hjlLtz]*n/.test(format),
  read: using("r s", "d n t", ({ operands }) => operands.every((name) => /^\w+$/.test(name ?? "")), true),
  rg: using(RG_FLAGS, RG_VALUED),
  sed: SED,
  set: (args) => args.every((arg) => /^(?:[-+][euxo]+|pipefail|errexit|nounset)$/.test(arg)),
  sort: using(
    "b c C d f g h i M n r R s u V z reverse unique numeric-sort human-numeric-sort version-sort ignore-case stable",
    "k key t field-separator",
  ),
  test: TEST,
  tree: (args) =>
    args.every((arg) => /^(?:[^-]|-[adfFhipsCnLIP]+$|--(?:dirsfirst|noreport|gitignore|prune|du)$)/.test(arg)),
  uniq: filter("c d D i u z count repeated unique ignore-case", "f s w"),
  wait: (args) => args.length === 0,
  xxd: (args) => /^(?:-[pu] |-[cgls] \d+ )*(?:[^- ][^ ]* )?$/.test(args.map((arg) => `${arg} `).join("")),
};

/** Whether it only reads whatever its arguments are. */
export function alwaysReads(program: string): boolean {
  return OPENS_NOTHING.test(program) || ONLY_READS.test(program);
}

export function onlyReads(program: string, args: ReadonlyArray<ExpandedWord>): boolean {
  if (alwaysReads(program)) return true;
  const check = Object.hasOwn(CHECKS, program) ? CHECKS[program] : undefined;
  // What follows printf's format is never an option.
  const deciding = program === "printf" ? args.slice(0, 1) : args;
  return check !== undefined && deciding.every((arg) => arg !== undefined) && check(deciding);
}

/** Whether a reader may open files that its arguments do not name. */
export function readsUnnamed(program: string, words: ReadonlyArray<ExpandedWord>, hasInput: boolean): boolean {
  if (OPENS_NOTHING.test(program) || /^(?:printf|test|\[\[?|find|read)$/.test(program)) return false;
  if (words.some((word) => word === undefined || word.startsWith("--files0"))) return true;
  if (program === "git") return !/^(?:status|rev-parse|ls-files|branch)$/.test(words[0] ?? "");
  if (!/^(?:rg|[ef]?grep)$/.test(program)) return false;
  const args = readArguments(words, { valued: program === "rg" ? RG_VALUED : GREP_VALUED });
  const descends = program === "rg" ? !hasInput : args.has("r R recursive dereference-recursive d directories");
  return descends && args.operands.length <= (args.has("e regexp f file") ? 0 : 1);
}
