// Programs whose arguments plainly say what they change. Whatever is not here is left to the audit afterwards.
import { type Arguments, type OptionSyntax, readArguments } from "./options.ts";
import type { ExpandedWord } from "./state.ts";

/**
 * `write` creates a file or writes through it, and `modify` only if it exists. `replace` puts a new file in the place
 * of an existing one. `remove` spares directories, and `prune` takes only empty ones.
 */
export type WriteVerb = "write" | "modify" | "replace" | "remove" | "removeTree" | "prune" | "makeDirectory";

export interface Transfer {
  readonly verb: "copy" | "move" | "install" | "link";
  readonly args: Arguments;
}

interface WriterChange {
  readonly verb: WriteVerb;
  readonly targets: ReadonlyArray<ExpandedWord>;
  /** Each target's old content is kept under its name with this suffix. */
  readonly suffix?: ExpandedWord;
  readonly keepsContent?: boolean;
  readonly onlyMetadata?: boolean;
}

export type Intent = WriterChange | Transfer;

interface WritingProgram extends OptionSyntax {
  /** How a message names it, if not by the program alone. */
  readonly by?: string;
  /** Options with which it changes nothing, or may well not. */
  readonly inert?: string;
  /** Mends spellings that the common option syntax would misread. */
  readonly prepare?: (args: ReadonlyArray<ExpandedWord>) => ReadonlyArray<ExpandedWord>;
  readonly intents: (args: Arguments) => ReadonlyArray<Intent>;
}

const on = (verb: WriteVerb, targets: ReadonlyArray<ExpandedWord>, suffix?: ExpandedWord): Array<Intent> => [
  { verb, targets, suffix },
];
const keeping = (verb: WriteVerb, targets: ReadonlyArray<ExpandedWord>): Array<Intent> => [
  { verb, targets, keepsContent: true },
];
const ofMetadata = (verb: WriteVerb, targets: ReadonlyArray<ExpandedWord>): Array<Intent> => [
  { verb, targets, keepsContent: true, onlyMetadata: true },
];
/** The `.bak` of `sed -i.bak`. One with `*` or `/` is a template for the backup's name, which we do not follow. */
const backupSuffix = (args: Arguments): ExpandedWord =>
  args.values("i I in-place").find((value) => /^[^*/]+$/.test(value ?? ""));
const each =
  (verb: WriteVerb): WritingProgram["intents"] =>
  (args) =>
    on(verb, args.operands);
const outputOfDd = (arg: ExpandedWord): ExpandedWord => /^of=(.+)$/s.exec(arg ?? "")?.[1];
const files = (words: ReadonlyArray<ExpandedWord>): Array<ExpandedWord> => words.filter((word) => word !== "-");
const output =
  (names: string): WritingProgram["intents"] =>
  (args) =>
    on("write", files(args.values(names)));
const transfer = (verb: Transfer["verb"], valued: string): WritingProgram => ({
  valued: `t target-directory S suffix ${valued}`,
  intents: (args) => [{ verb, args }],
});
/** The operands after the script, which is the first one unless an option gives it. */
const afterScript = (args: Arguments, options: string): ReadonlyArray<ExpandedWord> =>
  args.operands.slice(args.has(options) ? 0 : 1);

/** BSD's sed takes the suffix of the backup as a word of its own: `-i ''`, `-i .bak`. */
function joinBsdSuffix(args: ReadonlyArray<ExpandedWord>): ReadonlyArray<ExpandedWord> {
  const at = args.findIndex((arg) => /^-[nrsuzE]*[iI]$/.test(arg ?? ""));
  const suffix = args[at + 1];
  if (at < 0 || suffix === undefined || !/^(?:\.[\w.~-]+)?$/.test(suffix)) return args;
  // In `sed s/a/b/ -i .env` it is the file.
  return at + 2 < args.length ? args.toSpliced(at, 2, `${args[at]}${suffix}`) : args;
}

const SED: WritingProgram = {
  by: "sed -i",
  valued: "e expression f file l line-length",
  attached: "iI",
  prepare: joinBsdSuffix,
  intents: (args) => {
    const verb = args.has("follow-symlinks") ? "modify" : "replace";
    return args.has("i I in-place") ? on(verb, afterScript(args, "e expression f file"), backupSuffix(args)) : [];
  },
};

const inPlaceScript = (by: string, valued: string, attached: string): WritingProgram => ({
  by,
  valued,
  attached,
  ordered: true,
  inert: "c",
  intents: (args) =>
    args.has("i") && args.has("p n a") ? on("replace", afterScript(args, "e E"), backupSuffix(args)) : [],
});

const AWK: WritingProgram = {
  by: "awk -i inplace",
  valued: "i include f file e source v assign F field-separator",
  ordered: true,
  intents: (args) =>
    args.values("i include").includes("inplace") ? on("replace", afterScript(args, "f file e source")) : [],
};

const OWNER: WritingProgram = {
  valued: "reference from",
  intents: (args) => ofMetadata("modify", afterScript(args, "reference")),
};

const compressor = (suffix: string): WritingProgram => ({
  valued: "T threads",
  inert: "c stdout to-stdout d decompress k keep l list t test S suffix h V L",
  intents: (args) => on("remove", args.operands, suffix),
});

const WRITERS: Readonly<Record<string, WritingProgram>> = {
  awk: AWK,
  bzip2: compressor(".bz2"),
  chgrp: OWNER,
  // A mode such as `-x` looks like an option.
  chmod: { ...OWNER, prepare: (args) => args.map((arg) => (/^-[rwxXst]/.test(arg ?? "") ? "mode" : arg)) },
  chown: OWNER,
  cp: transfer("copy", ""),
  curl: {
    by: "curl -o",
    valued: "o output A b c C d D e E F H K m P Q r t T u U w x X y Y z data header user request",
    inert: "output-dir no-clobber z time-cond",
    intents: output("o output"),
  },
  dd: { intents: ({ operands }) => on("write", operands.map(outputOfDd)) },
  gawk: AWK,
  "git mv": { ...transfer("move", ""), inert: "n dry-run h" },
  "git rm": {
    valued: "pathspec-from-file",
    inert: "cached n dry-run h",
    intents: (args) => on(args.has("r") ? "removeTree" : "remove", args.operands),
  },
  gsed: SED,
  gzip: compressor(".gz"),
  install: {
    valued: "t target-directory S suffix m mode o owner g group",
    inert: "C compare",
    intents: (args) => (args.has("d directory") ? on("makeDirectory", args.operands) : [{ verb: "install", args }]),
  },
  ln: transfer("link", ""),
  mkdir: { valued: "m mode", intents: each("makeDirectory") },
  mv: transfer("move", ""),
  patch: {
    valued: "p strip i input o output r reject-file B prefix D ifdef F fuzz V version-control z suffix Y g",
    inert: "dry-run C check d directory",
    intents: (args) => (args.has("o output") ? output("o output")(args) : on("replace", args.operands.slice(0, 1))),
  },
  perl: inPlaceScript("perl -i", "e E I", "iMmFCDdx"),
  rm: {
    intents: (args) => {
      // The last of `-i` and `-f` wins, and nobody is there to answer a question.
      if (args.options.findLast(([name]) => /^(?:i|f|force)$/.test(name))?.[0] === "i") return [];
      if (args.has("r R recursive")) return on("removeTree", args.operands);
      return [...on("remove", args.operands), ...on("prune", args.has("d dir") ? args.operands : [])];
    },
  },
  rmdir: { intents: each("prune") },
  ruby: inPlaceScript("ruby -i", "e I r", "iFx"),
  sed: SED,
  shred: {
    valued: "n iterations s size random-source",
    intents: (args) => on(args.has("u remove") ? "remove" : "modify", args.operands),
  },
  sort: { by: "sort -o", valued: "o output k key t field-separator S T", intents: output("o output") },
  sponge: { intents: each("write") },
  tee: { intents: (args) => (args.has("a append") ? keeping : on)("write", args.operands) },
  touch: {
    valued: "r reference d date t A time",
    intents: (args) => ofMetadata(args.has("c no-create") ? "modify" : "write", files(args.operands)),
  },
  truncate: {
    valued: "s size r reference",
    intents: (args) => on(args.has("c no-create") ? "modify" : "write", args.operands),
  },
  uniq: {
    valued: "f skip-fields s skip-chars w check-chars",
    intents: (args) => on("write", args.operands[0] === undefined ? [] : files(args.operands.slice(1, 2))),
  },
  unlink: { intents: each("remove") },
  wget: {
    by: "wget -O",
    valued: "O output-document o a e i P t T U w",
    inert: "spider no-clobber",
    intents: output("O output-document"),
  },
  xz: compressor(".xz"),
};

/** What is copied, moved or linked, and where to. `isDirectory` if the arguments say that the destination is one. */
export function transferEnds({ verb, args }: Transfer): {
  readonly sources: ReadonlyArray<ExpandedWord>;
  readonly destination: ExpandedWord;
  readonly isDirectory: boolean;
} {
  const given = args.values("t target-directory");
  if (verb === "link" && args.operands.length === 1 && given.length === 0) given.push(".");
  if (given.length > 0) return { sources: args.operands, destination: given.at(-1), isDirectory: true };
  const sources = args.operands.slice(0, -1);
  return { sources, destination: args.operands.at(-1), isDirectory: sources.length > 1 };
}

/** What a program, or a subcommand such as `git rm`, is told to change. */
export function intentsOf(
  program: string,
  words: ReadonlyArray<ExpandedWord>,
): { readonly by: string; readonly intents: ReadonlyArray<Intent> } {
  const writer = Object.hasOwn(WRITERS, program) ? WRITERS[program] : undefined;
  if (writer === undefined) return { by: program, intents: [] };
  const args = readArguments(writer.prepare?.(words) ?? words, writer);
  const isInert = args.has(`help version ${writer.inert ?? ""}`);
  return { by: writer.by ?? program, intents: isInert ? [] : writer.intents(args) };
}
