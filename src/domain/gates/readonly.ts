import * as Equal from "effect/Equal";
import { LIMITS } from "../limits.ts";
import { baseName, child, parent } from "../paths/paths.ts";
import { ourSettingsIn } from "../settings/resolve.ts";
import { decodeSaved } from "../text/text.ts";
import {
  type ModuleChain,
  isDescriptorName,
  type Module,
  NO_CONTRACT,
  pathInModule,
  type PathEntry,
  type GateSettings,
} from "./contract.ts";
import { readDescriptor } from "./descriptor.ts";
import type { Violation } from "./violation.ts";

type Lock = "readonly" | "generated";

/** A glob reaches into installed packages and git's own files only if it names their directory. */
function entryAt(module: Module, key: Lock, path: string): PathEntry | undefined {
  const inside = pathInModule(module, path);
  const [, top = inside, foreign = ""] = /^(.*?(?:^|\/)(node_modules|\.git))\//s.exec(inside) ?? [];
  return module.contract[key].find((pattern) => pattern.matches(pattern.text.includes(foreign) ? inside : top));
}

function lockedBy(rule: Lock, chain: ModuleChain, path: string): Violation | undefined {
  for (const module of chain) {
    const entry = module.directory === path ? undefined : entryAt(module, rule, path);
    if (entry !== undefined) return { rule, path, line: 1, name: entry.text, module };
  }
  return undefined;
}

function descriptorViolation(chain: ModuleChain, path: string, gateSettings: GateSettings): Violation | undefined {
  const [module] = chain;
  const name = baseName(path);
  if (module === undefined || gateSettings.descriptorReadonly === "off") return undefined;
  if (!isDescriptorName(name, gateSettings.descriptorFileName) || module.directory === path) return undefined;
  const own = gateSettings.descriptorReadonly === "file" ? "descriptor" : "frontmatter";
  const isOwn = module.file === path;
  return { rule: isOwn ? own : "new-descriptor", path, line: 1, name, module };
}

/** What changing `path` by hand would break. `isExcused` has the last word on descriptors and removals. */
export function readonlyViolation(chain: ModuleChain, path: string, gateSettings: GateSettings): Violation | undefined {
  const locked = lockedBy("readonly", chain, path) ?? descriptorViolation(chain, path, gateSettings);
  return locked ?? lockedBy("generated", chain, path);
}

export function isGenerated(chain: ModuleChain, path: string): boolean {
  return lockedBy("generated", chain, path) !== undefined;
}

/** Whether some content of the file would keep the contract. `needsFrontmatter`: prose alone is no descriptor there. */
export function dependsOnContent({ rule }: Violation, needsFrontmatter: boolean): boolean {
  return rule === "frontmatter" || (rule === "new-descriptor" && needsFrontmatter);
}

/** Whether the file keeps the contract after all with this content, which is `undefined` for a removal. */
export function isExcused(violation: Violation, content: Uint8Array | undefined, needsFrontmatter: boolean): boolean {
  // Clearing generated files away is the first step of making them anew.
  if (content === undefined) return violation.rule === "new-descriptor" || violation.rule === "generated";
  if (!dependsOnContent(violation, needsFrontmatter)) return false;
  const kept = violation.rule === "frontmatter" ? violation.module.frontmatter : undefined;
  return readDescriptor(content).frontmatter === kept;
}

/** Whether two versions of a settings file differ in our keys. No content stands for a missing file. */
export function changesOurSettings(before: Uint8Array | undefined, after: Uint8Array | undefined): boolean {
  const [old, now] = [before, after].map((bytes) =>
    bytes === undefined || bytes.length > LIMITS.documentBytes ? {} : ourSettingsIn(decodeSaved(bytes)),
  );
  return !Equal.equals(old, now);
}

/** A violation needs a module, so a settings file poses as the descriptor of an empty contract. */
export function settingsViolation(path: string): Violation {
  const module = { contract: NO_CONTRACT, prose: "", frontmatter: "", flaws: [], directory: parent(path), file: path };
  return { rule: "settings", path, line: 1, name: baseName(path), module };
}

/** The directories in which a descriptor with this content would list names, through entries such as `sub/Name`. */
export function directoriesOpenedBy(directory: string, content: Uint8Array): Array<string> {
  const { visible = [], exposes = [] } = readDescriptor(content).contract;
  return [...visible, ...exposes].filter(({ via }) => via !== "").map(({ via }) => child(directory, via));
}
