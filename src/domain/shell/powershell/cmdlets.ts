// The cmdlets whose arguments plainly say what they change, and those that change nothing.
import { readArguments } from "../options.ts";
import type { ExpandedWord } from "../state.ts";
import type { Intent, Transfer, WriteVerb } from "../writers.ts";

type Words = ReadonlyArray<ExpandedWord>;

/** The arguments of a cmdlet, by the full names of their parameters in lower case. A switch has no values. */
export type Bound = ReadonlyMap<string, Words>;

export interface Cmdlet {
  readonly name: string;
  /** The first is the name by which the other parts know such a command. */
  readonly aliases?: string;
  /** The parameters that need not be named, in their order. */
  readonly positional: string;
  /** The other parameters that take a value, beside the common ones. */
  readonly valued?: string;
  /** It makes its file, so wildcards do not apply. */
  readonly creates?: boolean;
  /** What it does to the paths that it is given. Without this, it only reads. */
  readonly intents?: (paths: Words, bound: Bound) => ReadonlyArray<Intent>;
}

const on = (verb: WriteVerb, targets: Words, keepsContent = false): Array<Intent> => [{ verb, targets, keepsContent }];

/** `flags` are those of `cp`, `mv` or `ln` that mean the same. */
function transfer(verb: Transfer["verb"], flags: Array<string>, sources: Words, to: ExpandedWord): Array<Intent> {
  return sources.length === 0 ? [] : [{ verb, args: readArguments([...flags, "--", ...sources, to], {}) }];
}

const destinationOf = (bound: Bound): ExpandedWord => (bound.get("destination") ?? ["."])[0]?.replaceAll("\\", "/");

const output: Cmdlet["intents"] = (paths, bound) => on("write", paths, bound.has("noclobber") || bound.has("append"));

const newItem: NonNullable<Cmdlet["intents"]> = (paths, bound) => {
  const [name] = bound.get("name") ?? [""];
  const named = (paths.length === 0 ? ["."] : paths).map((path) => path && name && `${path}/${name}`);
  const targets = bound.has("name") ? named : paths;
  const [type = ""] = bound.get("itemtype") ?? bound.get("type") ?? [];
  if (/^d/i.test(type)) return on("makeDirectory", targets);
  // Without -Force it leaves a file that exists, as a link does.
  return bound.has("force") ? on("write", targets) : targets.flatMap((to) => transfer("link", ["-T"], ["new"], to));
};

const CHANGING: ReadonlyArray<Cmdlet> = [
  {
    name: "Remove-Item",
    aliases: "rm ri del erase rd rmdir",
    positional: "path",
    intents: (paths, bound) =>
      bound.has("recurse") ? on("removeTree", paths) : [...on("remove", paths), ...on("prune", paths)],
  },
  {
    name: "Move-Item",
    aliases: "mv mi move",
    positional: "path destination",
    intents: (paths, bound) => transfer("move", bound.has("force") ? [] : ["-n"], paths, destinationOf(bound)),
  },
  {
    name: "Rename-Item",
    aliases: "ren rni",
    positional: "path newname",
    intents: ([path], bound) => {
      const name = bound.get("newname")?.[0]?.replace(/^.*[\\/]/, "");
      return transfer("move", ["-n", "-T"], [path], name && path?.replace(/[^/]*\/?$/, () => name));
    },
  },
  {
    name: "Copy-Item",
    aliases: "cp cpi copy",
    positional: "path destination",
    intents: (paths, bound) => transfer("copy", bound.has("recurse") ? ["-r"] : [], paths, destinationOf(bound)),
  },
  { name: "Set-Content", aliases: "sc", positional: "path value", intents: (paths) => on("write", paths) },
  { name: "Add-Content", aliases: "ac", positional: "path value", intents: (paths) => on("write", paths, true) },
  { name: "Clear-Content", aliases: "clc", positional: "path", intents: (paths) => on("modify", paths) },
  { name: "Out-File", positional: "filepath encoding", valued: "width", creates: true, intents: output },
  { name: "Tee-Object", aliases: "tee", positional: "filepath", valued: "variable", creates: true, intents: output },
  { name: "Export-Csv", aliases: "epcsv", positional: "path delimiter", creates: true, intents: output },
  { name: "Export-Clixml", positional: "path", valued: "depth", creates: true, intents: output },
  {
    name: "New-Item",
    aliases: "ni",
    positional: "path",
    valued: "name itemtype type value target",
    creates: true,
    intents: newItem,
  },
  { name: "mkdir", aliases: "md", positional: "path", creates: true, intents: (paths) => on("makeDirectory", paths) },
  {
    name: "Invoke-WebRequest",
    aliases: "iwr",
    positional: "uri",
    valued: "outfile method headers body",
    intents: (_, bound) => on("write", bound.get("outfile") ?? []),
  },
];

const READING: ReadonlyArray<Cmdlet> = [
  { name: "Get-ChildItem", aliases: "ls dir gci", positional: "path filter", valued: "depth attributes" },
  { name: "Get-Item", aliases: "gi", positional: "path" },
  { name: "Get-Content", aliases: "cat gc type", positional: "path", valued: "totalcount first head tail last" },
  { name: "Select-String", aliases: "sls", positional: "pattern path", valued: "context" },
  { name: "Test-Path", positional: "path", valued: "pathtype" },
  { name: "Set-Location", aliases: "cd sl chdir", positional: "path" },
  { name: "Push-Location", aliases: "pushd", positional: "path" },
  { name: "Pop-Location", aliases: "popd", positional: "" },
  { name: "Get-Location", aliases: "pwd gl", positional: "" },
  { name: "Start-Sleep", aliases: "sleep", positional: "" },
  { name: "Write-Output", aliases: "echo write", positional: "" },
  { name: "Write-Host", positional: "" },
  { name: "Select-Object", aliases: "select", positional: "" },
  { name: "Sort-Object", positional: "" },
  { name: "Measure-Object", aliases: "measure", positional: "" },
  { name: "Format-Table", aliases: "ft", positional: "" },
  { name: "Out-String", positional: "" },
  { name: "Out-Null", positional: "" },
];

export function cmdletNamed(word: string): Cmdlet | undefined {
  const wanted = word.toLowerCase();
  return [...CHANGING, ...READING].find(
    ({ name, aliases = "" }) => name.toLowerCase() === wanted || aliases.split(" ").includes(wanted),
  );
}

const SWITCHES = "recurse force append noclobber whatif file directory passthru".split(" ");
const COMMON_VALUED =
  "path literalpath filter include exclude encoding inputobject stream erroraction errorvariable warningaction outvariable";
/** Short names, and the habits of other shells. */
const SPELLINGS: Readonly<Record<string, string>> = {
  ea: "erroraction",
  ev: "errorvariable",
  lp: "literalpath",
  pspath: "literalpath",
  wi: "whatif",
  rf: "recurse",
  fr: "recurse",
  p: "parents",
};

export interface Argument {
  /** Without its dash, for a word that names a parameter. */
  readonly parameter: string | undefined;
  /** For a parameter, what follows its colon, if it has one. */
  readonly values: Words | undefined;
  readonly isOff: boolean;
}

/** A parameter may be cut short, and one that we do not know is taken for a switch. */
export function bind({ positional, valued = "" }: Cmdlet, args: ReadonlyArray<Argument>): Bound {
  const takingValues = `${positional} ${valued} ${COMMON_VALUED}`.split(" ");
  const bound = new Map<string, Words>();
  const unnamed: Array<Words> = [];
  const left = [...args];
  for (let arg = left.shift(); arg !== undefined; arg = left.shift()) {
    const typed = arg.parameter?.toLowerCase();
    if (typed === undefined) unnamed.push(arg.values ?? []);
    if (typed === undefined || arg.isOff) continue;
    const spelled = Object.hasOwn(SPELLINGS, typed) ? SPELLINGS[typed] : undefined;
    const name = spelled ?? [...SWITCHES, ...takingValues].find((known) => known.startsWith(typed)) ?? typed;
    bound.set(name, takingValues.includes(name) ? (arg.values ?? left.shift()?.values ?? [undefined]) : []);
  }
  const hasPath = bound.has("literalpath") || bound.has("path");
  const open = positional.split(" ").filter((name) => !bound.has(name) && !(hasPath && name.endsWith("path")));
  for (const [index, name] of open.entries()) {
    const values = unnamed[index];
    if (values !== undefined) bound.set(name, values);
  }
  return bound;
}
