// What a draft says, and what the user is told of it.
import { stringify } from "yaml";
import { ancestors, isWithin, parent, relative, type Show } from "../paths/paths.ts";
import type { ImportGap } from "../source/gaps.ts";
import { counted, oneLine, someOf } from "../text/text.ts";
import { pathEntry } from "./dependencies.ts";
import { withoutExtension } from "./dependency-entries.ts";
import { entryFor } from "./descriptor.ts";
import { isSharedCode } from "./draft-places.ts";
import { type Finding, warningAt } from "./report.ts";
import type { CommandNames } from "../host/command-names.ts";

/** What outsiders may take from a module. */
export type DraftedLimit =
  | { readonly key: "interface"; readonly path: string }
  | { readonly key: "exposes" | "visible"; readonly names: ReadonlyArray<string> };

export interface Draft {
  readonly limit: DraftedLimit | undefined;
  /** Entries for `imports.deny`. */
  readonly deny: ReadonlyArray<string>;
}

/** One import that leads somewhere in the project. */
export interface ImportUse {
  readonly importer: string;
  readonly place: string;
  readonly names: ReadonlyArray<string>;
}

/** What a directory holds out to others. */
export interface DirectoryOffer {
  /** The only entry file of a JavaScript package. */
  readonly soleEntry: string | undefined;
  readonly names: ReadonlyArray<string>;
}

/** Rust's `pay.rs` counts as part of the directory `pay`. */
export function entersFromOutside(directory: string, { importer, place }: ImportUse): boolean {
  return (isWithin(directory, place) || place === `${directory}.rs`) && !isWithin(directory, importer);
}

/** The limit that today's imports keep. Shared code gets no list. */
export function limitFor(
  directory: string,
  uses: ReadonlyArray<ImportUse>,
  offer: DirectoryOffer,
  { isStrict, isShared }: { readonly isStrict: boolean; readonly isShared: boolean },
): DraftedLimit | undefined {
  const entering = uses.filter((use) => entersFromOutside(directory, use));
  const { soleEntry } = offer;
  if (!isStrict && soleEntry !== undefined && entering.every(({ place }) => place === soleEntry)) {
    return { key: "interface", path: relative(directory, soleEntry) ?? soleEntry };
  }
  if (isShared) return undefined;
  const names = new Set([...entering.flatMap((use) => use.names), ...offer.names]);
  names.delete("*");
  return { key: isStrict ? "visible" : "exposes", names: [...names].sort() };
}

/** How a module stands to its siblings today. Two modules are siblings if the same module, or none, is the nearest around both. */
export interface SiblingRelations {
  /** The entries for the siblings that import it and that it does not import. */
  readonly deny: ReadonlyArray<string>;
  readonly isShared: boolean;
}

export function relationsAmong(
  modules: ReadonlyArray<string>,
  uses: ReadonlyArray<ImportUse>,
): (module: string) => SiblingRelations {
  const all = new Set(modules);
  // The entry `../views` also covers views.rs or views.ts beside that folder.
  const around = (path: string): Array<string> =>
    [withoutExtension(path), ...ancestors(path)].filter((one) => all.has(one));
  const imported = new Map(modules.map((module) => [module, new Set<string>()]));
  for (const { importer, place } of uses) {
    for (const from of around(importer)) for (const to of around(place)) imported.get(from)?.add(to);
  }
  const imports = (from: string, to: string): boolean => imported.get(from)?.has(to) === true;
  const outer = (module: string): string | undefined => ancestors(parent(module)).find((one) => all.has(one));
  return (module) => {
    const siblings = [...all].filter((other) => other !== module && outer(other) === outer(module));
    const importers = siblings.filter((other) => imports(other, module));
    const deny = importers.filter((other) => !imports(module, other)).map((other) => pathEntry(module, other));
    const isShared = isSharedCode(module, { importers: importers.length, siblings: siblings.length });
    return { deny: deny.sort(), isShared };
  };
}

/** For each import of a file that leads nowhere, the configuration whose missing part may hold its alias. */
export function configsBehind(gaps: ReadonlyArray<ImportGap>): Array<string> {
  const config = gaps.find(({ _tag }) => _tag === "NoConfig");
  return config === undefined ? [] : gaps.filter(({ _tag }) => _tag === "Unknown").map(() => config.cause);
}

/** A draft lacks the names that are imported through an unknown alias, and would refuse them once the alias is known. */
export function aliasWarnings(configs: ReadonlyArray<string>, show: Show): Array<Finding> {
  const advice = "install the dependencies, delete the drafts, and draft again";
  return [...Map.groupBy(configs, show)].map(([file, { length }]) => {
    const lacking = `the drafts may lack the names of ${counted(length, "import")}`;
    return warningAt(file, `a file that it names is missing, so ${lacking}; ${advice}`);
  });
}

/** A draft's prose. Every refusal quotes it, until someone writes what the module is for. */
const PROSE: Readonly<Record<DraftedLimit["key"] | "deny", string>> = {
  interface: "Code outside this package imports its entry file only. Export from there what others need.",
  exposes: "Code outside this directory imports the listed names only. Its own files export and import freely.",
  visible: "Code outside this directory imports the listed names only, and its files add no other export.",
  deny: "The denied modules depend on this one, so this one does not depend on them.",
};

export function draftDescriptor({ limit, deny }: Draft): string {
  const hasDeny = deny.length > 0 || limit === undefined;
  const contract = {
    ...(limit && { [limit.key]: limit.key === "interface" ? limit.path : limit.names.map(entryFor) }),
    ...(hasDeny && { imports: { deny } }),
  };
  const prose = [...(limit ? [PROSE[limit.key]] : []), ...(hasDeny ? [PROSE.deny] : [])];
  return `---\n${stringify(contract, { lineWidth: 0 })}---\n\n${prose.join("\n")}\n`;
}

export interface Drafts {
  readonly written: ReadonlyArray<{ readonly file: string; readonly draft: Draft }>;
  /** Descriptors that were there already. */
  readonly kept: ReadonlyArray<string>;
  readonly findings: ReadonlyArray<Finding>;
}

function summaryOf({ limit, deny }: Draft): string {
  const parts = deny.length === 0 ? [] : [`denies ${someOf(deny, 3)}`];
  if (limit?.key === "interface") parts.unshift(`interface ${limit.path}`);
  else if (limit?.key === "exposes") parts.unshift(`exposes ${counted(limit.names.length, "name")}`);
  else if (limit?.key === "visible") parts.unshift(counted(limit.names.length, "visible name"));
  return oneLine(parts.join("; ")) || "no limits yet";
}

export function draftReport({ written, kept, findings }: Drafts, { init }: CommandNames, show: Show): Array<string> {
  const lines = [
    ...written.map(({ file, draft }) => `Wrote ${show(file)}: ${summaryOf(draft)}`),
    ...kept.map((file) => `Kept ${show(file)}, which was there already.`),
  ];
  if (written.length > 0) lines.push("Next: say below each frontmatter what the module is for.");
  if (lines.length + findings.length === 0) lines.push(`No package or top folder holds source. Try: ${init} DIR`);
  return lines;
}
