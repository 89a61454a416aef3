import type { Export } from "../source/outline.ts";
import { isSealedBy, type ListedName, type Module, type ModuleChain } from "./contract.ts";
import { violationKey, type Violation } from "./violation.ts";
import { isInterfaceFile, listedIn, namesOf } from "./visibility.ts";

/** What limits the exports of one file. */
export interface ExportLimit {
  readonly module: Module;
  /** `undefined` for a sealed file. */
  readonly listed: ReadonlyArray<ListedName> | undefined;
}

/** The `visible` list that applies to a file. */
export function visibleLimit(chain: ModuleChain, path: string): ExportLimit | undefined {
  const [module] = chain;
  if (module === undefined || (module.contract.interfaceFile !== undefined && !isInterfaceFile(module, path)))
    return undefined;
  const listed = listedIn(chain, module);
  return listed === undefined ? undefined : { module, listed };
}

/** `undefined` where the file exports freely. */
export function exportLimit(chain: ModuleChain, path: string): ExportLimit | undefined {
  const sealer = chain.find((module) => isSealedBy(module, path));
  return sealer === undefined ? visibleLimit(chain, path) : { module: sealer, listed: undefined };
}

const PUBLIC = 4;

/** How far a modifier lets a name be seen. */
function reach(modifier: string): number {
  if (modifier === "pub(self)") return 0;
  if (modifier === "pub(super)") return 1;
  if (modifier === "pub(crate)" || modifier === "internal") return 3;
  return /^(?:pub\(|private|protected)/.test(modifier) ? 2 : PUBLIC;
}

function isWider(now: string, before: string): boolean {
  if (now === before || reach(before) === PUBLIC) return false;
  return reach(now) >= reach(before);
}

/** The exports that are new or wider than before. */
export function addedExports(before: ReadonlyArray<Export>, after: ReadonlyArray<Export>): Array<Export> {
  const identity = ({ name, from = "" }: Export): string => `${name} ${from}`;
  const had = Map.groupBy(before, identity);
  const has = Map.groupBy(after, identity);
  const isDefault = (one: Export): boolean => one.isDefault === true;
  return after.filter((now) => {
    const old = had.get(identity(now)) ?? [];
    // A name may turn into the default export, or back. Being both is one export more.
    const isBoth = has.get(identity(now))?.some((other) => isDefault(other) !== isDefault(now)) === true;
    return old.every((one) => isWider(now.modifier, one.modifier) || (isBoth && isDefault(one) !== isDefault(now)));
  });
}

/** The exports that a file under this limit could not gain, each name once. */
export function exportViolations(limit: ExportLimit, path: string, exports: ReadonlyArray<Export>): Array<Violation> {
  const { module, listed } = limit;
  const entries = Map.groupBy(listed ?? [], ({ name }) => name);
  const names = namesOf(listed ?? []);
  const found = new Map<string, Violation>();
  for (const { name, modifier, line } of exports) {
    const wanted = entries.get(name)?.map((entry) => entry.modifier ?? modifier);
    if (found.has(name) || wanted?.includes(modifier)) continue;
    const rule = listed === undefined ? "sealed" : wanted === undefined ? "unlisted" : "modifier";
    found.set(name, { rule, path, line, name, module, entries: wanted ?? names, lacking: [modifier] });
  }
  return [...found.values()];
}

/** What one version of a file exports, and the import violations in it. */
export interface FileSurface {
  readonly exports: ReadonlyArray<Export>;
  readonly violations: ReadonlyArray<Violation>;
}

/** The violations that a file `has` now, and that none of the earlier versions in `had` had already. */
export function newViolations(
  path: string,
  limit: ExportLimit | undefined,
  had: ReadonlyArray<FileSurface>,
  has: FileSurface,
): Array<Violation> {
  const hadExports = had.flatMap(({ exports }) => exports);
  const known = new Set(had.flatMap(({ violations }) => violations.map(violationKey)));
  return [
    ...(limit === undefined ? [] : exportViolations(limit, path, addedExports(hadExports, has.exports))),
    ...has.violations.filter((violation) => !known.has(violationKey(violation))),
  ];
}
