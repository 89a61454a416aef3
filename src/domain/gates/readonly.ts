import { baseName } from "../paths/paths.ts";
import { type Chain, isDescriptorName, type Module, pathIn, type Pattern, type GateSettings } from "./contract.ts";
import { readDescriptor } from "./descriptor.ts";
import type { Violation } from "./violation.ts";

type Lock = "readonly" | "generated";

/** A glob reaches into installed packages and git's own files only if it names their directory. */
function entryAt(module: Module, key: Lock, path: string): Pattern | undefined {
  const inside = pathIn(module, path);
  const [, top = inside, foreign = ""] = /^(.*?(?:^|\/)(node_modules|\.git))\//s.exec(inside) ?? [];
  return module.contract[key].find((pattern) => pattern.matches(pattern.text.includes(foreign) ? inside : top));
}

function lockedBy(rule: Lock, chain: Chain, path: string): Violation | undefined {
  for (const module of chain) {
    const entry = module.directory === path ? undefined : entryAt(module, rule, path);
    if (entry !== undefined) return { rule, path, line: 1, name: entry.text, module };
  }
  return undefined;
}

function descriptorViolation(chain: Chain, path: string, gateSettings: GateSettings): Violation | undefined {
  const [module] = chain;
  const name = baseName(path);
  if (module === undefined || gateSettings.descriptorReadonly === "off") return undefined;
  if (!isDescriptorName(name, gateSettings.descriptorFileName) || module.directory === path) return undefined;
  const own = gateSettings.descriptorReadonly === "file" ? "descriptor" : "frontmatter";
  const isOwn = module.file === path;
  return { rule: isOwn ? own : "new-descriptor", path, line: 1, name, module };
}

/** What changing `path` by hand would break. `isExcused` has the last word on descriptors and removals. */
export function readonlyViolation(chain: Chain, path: string, gateSettings: GateSettings): Violation | undefined {
  return (
    lockedBy("readonly", chain, path) ??
    descriptorViolation(chain, path, gateSettings) ??
    lockedBy("generated", chain, path)
  );
}

export function isGenerated(chain: Chain, path: string): boolean {
  return lockedBy("generated", chain, path) !== undefined;
}

/** Whether some content of the file would keep the contract. */
export function dependsOnContent({ rule }: Violation, gateSettings: GateSettings): boolean {
  return rule === "frontmatter" || (rule === "new-descriptor" && gateSettings.needsFrontmatter);
}

/** Whether the file keeps the contract after all with this content, which is `undefined` for a removal. */
export function isExcused(violation: Violation, content: Uint8Array | undefined, gateSettings: GateSettings): boolean {
  // Clearing generated files away is the first step of making them anew.
  if (content === undefined) return violation.rule === "new-descriptor" || violation.rule === "generated";
  if (!dependsOnContent(violation, gateSettings)) return false;
  const kept = violation.rule === "frontmatter" ? violation.module.frontmatter : undefined;
  return readDescriptor(content).frontmatter === kept;
}
