// What a draft says, and what the user is told of it.
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { stringify } from "yaml";
import { isWithin, relative } from "../paths/paths.ts";
import { readJsonObject } from "../settings/json.ts";
import type { Gap } from "../source/gaps.ts";
import { counted } from "../text/text.ts";
import type { Show } from "./contract.ts";
import { entryFor } from "./descriptor.ts";
import type { Finding } from "./report.ts";

export type Draft =
  | { readonly key: "interface"; readonly path: string }
  | { readonly key: "exposes" | "visible"; readonly names: ReadonlyArray<string> };

/** One import that leads somewhere in the project. */
export interface Use {
  readonly importer: string;
  readonly place: string;
  readonly names: ReadonlyArray<string>;
}

/** What a directory holds out to others. */
export interface Offer {
  /** The only entry file of a JavaScript package. */
  readonly soleEntry: string | undefined;
  readonly names: ReadonlyArray<string>;
}

export function entersFromOutside(directory: string, { importer, place }: Use): boolean {
  return isWithin(directory, place) && !isWithin(directory, importer);
}

/** The contract that today's imports keep. */
export function draftFor(directory: string, uses: ReadonlyArray<Use>, offer: Offer, isStrict: boolean): Draft {
  const entering = uses.filter((use) => entersFromOutside(directory, use));
  const { soleEntry } = offer;
  if (!isStrict && soleEntry !== undefined && entering.every(({ place }) => place === soleEntry)) {
    return { key: "interface", path: relative(directory, soleEntry) ?? soleEntry };
  }
  const names = new Set([...entering.flatMap((use) => use.names), ...offer.names.filter((name) => name !== "*")]);
  return { key: isStrict ? "visible" : "exposes", names: [...names].sort() };
}

/** For each import of a file that leads nowhere, the configuration whose missing part may hold its alias. */
export function configsBehind(gaps: ReadonlyArray<Gap>): Array<string> {
  const config = gaps.find(({ _tag }) => _tag === "NoConfig");
  return config === undefined ? [] : gaps.filter(({ _tag }) => _tag === "Unknown").map(() => config.cause);
}

/** Once the alias is known, such an import would break a draft that never listed its name. */
export function aliasWarnings(configs: ReadonlyArray<string>, show: Show): Array<Finding> {
  return [...Map.groupBy(configs, show)].map(([file, { length }]) => ({
    file,
    message:
      `a file that it names is missing, so the drafts may lack the names of ${counted(length, "import")}; ` +
      "install the dependencies, delete the drafts, and draft again",
    isError: false,
  }));
}

/** It is quoted in every refusal, until someone writes what the module is for. */
const PROSE: Readonly<Record<Draft["key"], string>> = {
  interface: "Code outside this package imports its entry file only. Export from there what others need.",
  exposes: "Code outside this directory imports the listed names only. Its own files export and import freely.",
  visible: "Code outside this directory imports the listed names only, and its files add no other export.",
};

export function draftDescriptor(draft: Draft): string {
  const value = draft.key === "interface" ? draft.path : draft.names.map(entryFor);
  return `---\n${stringify({ [draft.key]: value }, { lineWidth: 0 })}---\n\n${PROSE[draft.key]}\n`;
}

/** A project's settings with gates over all of it; `undefined` if they have no place to say so. */
export function withWholeProject(text: string): string | undefined {
  const settings = Result.getOrUndefined(readJsonObject(text));
  const belay = settings?.belay ?? {};
  const gates = Predicate.isObject(belay) ? (belay.gates ?? {}) : undefined;
  if (settings === undefined || !Predicate.isObject(gates)) return undefined;
  const widened = { ...settings, belay: { ...belay, gates: { ...gates, sourceRoot: "" } } };
  const written = `${JSON.stringify(widened, undefined, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  return text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
}

export interface Drafts {
  readonly written: ReadonlyArray<{ readonly file: string; readonly draft: Draft }>;
  /** Descriptors that were there already. */
  readonly kept: ReadonlyArray<string>;
  /** The settings file, if gates had to be set to cover the whole project. */
  readonly widened?: string | undefined;
  readonly findings: ReadonlyArray<Finding>;
}

function summaryOf(draft: Draft): string {
  if (draft.key === "interface") return `interface ${draft.path}`;
  return draft.key === "exposes"
    ? `exposes ${counted(draft.names.length, "name")}`
    : counted(draft.names.length, "visible name");
}

/** `command` is how this user calls us: `belay` or `/gates`. */
export function draftReport({ written, kept, widened, findings }: Drafts, command: string, show: Show): Array<string> {
  const lines = [
    ...written.map(({ file, draft }) => `Wrote ${show(file)}: ${summaryOf(draft)}`),
    ...kept.map((file) => `Kept ${show(file)}, which was there already.`),
  ];
  if (widened !== undefined) {
    lines.push(`Set gates.sourceRoot to "" in ${show(widened)}, since packages lie outside src. Commit that too.`);
  }
  if (written.length === 1 && kept.length === 0) lines.push(`To keep its folders apart too: ${command} init DIR...`);
  if (written.length > 0) lines.push("Next: say below each frontmatter what the module is for.");
  if (lines.length + findings.length === 0)
    lines.push(`No package or top folder holds source. Try: ${command} init DIR`);
  return lines;
}
