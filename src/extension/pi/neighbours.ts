// What we say about the pi that runs us, and about the extensions that we replace.
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as Result from "effect/Result";
import type { PiValues } from "./host.ts";

const OLDEST_PI = "1.5.1";

const REPLACED = /(?:^|[/\\:])(pi-module-gate(?=s?(?:$|[/\\@.#]))s?|pi-rules|pi-rtk|pi-edit-guard)(?:$|[/\\@.#])/;

export function oldPiWarning(version: string): string | undefined {
  const number = /\d+\.\d+\.\d+/.exec(version)?.[0] ?? OLDEST_PI;
  if (number.localeCompare(OLDEST_PI, "en", { numeric: true }) >= 0) return undefined;
  return `pi-belay needs pi ${OLDEST_PI} or newer, and this is ${version}. Parts of it may not work until you update pi.`;
}

/** `sources` are the paths and package specifiers of what pi has loaded. */
export function replacedWarning(sources: ReadonlyArray<string>): string | undefined {
  const names = [...new Set(sources.flatMap((source) => REPLACED.exec(source)?.[1] ?? []))];
  if (names.length === 0) return undefined;
  const [verb, them] = names.length === 1 ? ["is", "it"] : ["are", "them"];
  return `${names.join(", ")} ${verb} loaded too. pi-belay replaces ${them}: remove ${them} (see "pi list"), or the same work is done twice.`;
}

/** `rtk init --agent pi` saves its hook as `rtk.ts` among pi's extensions. */
export function rtkHookWarning(sources: ReadonlyArray<string>): string | undefined {
  const hook = sources.find((source) => /(?:^|[/\\])rtk(?:\.[jt]s)?$/.test(source));
  if (hook === undefined) return undefined;
  return `rtk's own hook for pi (${hook}) is loaded too. It rewrites the commands that pi-belay leaves alone, such as "git diff > fix.patch", and spoils their output: remove it.`;
}

/** pi has no list of loaded extensions, so this gathers where its commands, tools and packages come from. */
function loadedSources(pi: ExtensionAPI): ReadonlyArray<string> {
  const { packages = [], extensions = [] } = pi.getSettings();
  return [
    ...[...pi.getCommands(), ...pi.getAllTools()].flatMap(({ sourceInfo }) => [sourceInfo.source, sourceInfo.path]),
    ...packages.map((entry) => (typeof entry === "string" ? entry : entry.source)),
    ...extensions.filter((entry) => !/^[!-]/.test(entry)),
    ...process.argv.filter((_, index) => ["-e", "--extension"].includes(process.argv[index - 1] ?? "")),
  ];
}

/** An extension with no command and no tool shows only as a file. */
function extensionsIn(base: string): ReadonlyArray<string> {
  const entries = ["*.{js,ts}", "*/{index.ts,index.js,package.json}"];
  return fs.globSync(entries, { cwd: join(base, "extensions") }).map((path) => path.replace(/[/\\].*/, ""));
}

/** Warns of pi-edit-guard's own files, once ever: a marker file remembers that the user has been told. */
function leftoverWarning(agentDirectory: string, bases: ReadonlyArray<string>): string | undefined {
  const names = ["pi-edit-guard", "edit-guard"].flatMap((name) => [name, `extensions/${name}/config.json`]);
  const leftover = bases.flatMap((base) => names.map((name) => join(base, name))).find((path) => fs.existsSync(path));
  const told = join(agentDirectory, "pi-belay/told-of-edit-guard");
  if (leftover === undefined || fs.existsSync(told)) return undefined;
  Result.try(() => {
    fs.mkdirSync(dirname(told), { recursive: true, mode: 0o700 });
    fs.writeFileSync(told, "");
  });
  return (
    `pi-belay does not read pi-edit-guard's config.json or its snapshots, found at ${leftover}. ` +
    'They are left as they are. Our settings go under "belay" in settings.json.'
  );
}

/** Warnings of an old pi, of a replaced extension or rtk's hook that is loaded too, and of pi-edit-guard's own files. */
export function startupWarnings(
  pi: ExtensionAPI,
  { agent, agentDirectory }: PiValues,
  directory: string,
): Array<string> {
  const bases = [agentDirectory, join(directory, ".pi")];
  // An old pi lacks some of these calls, and must still get its warning.
  const loaded = Result.getOrUndefined(Result.try(() => loadedSources(pi))) ?? [];
  const sources = [...loaded, ...bases.flatMap(extensionsIn)];
  const leftover = leftoverWarning(agentDirectory, [...bases, join(homedir(), ".pi")]);
  return [oldPiWarning(agent.VERSION), replacedWarning(sources), rtkHookWarning(sources), leftover].filter(
    (text) => text !== undefined,
  );
}
