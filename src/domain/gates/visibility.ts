import { child, extension, isWithin } from "../paths/paths.ts";
import type { Chain, Listed, Module } from "./contract.ts";

/**
 * What a module of the chain lists: its own entries, and the `sub/Name` entries that pass through it from above.
 * `undefined` where it has no `visible`.
 */
export function listedIn(chain: Chain, module: Module): ReadonlyArray<Listed> | undefined {
  const own = module.contract.visible;
  if (own === undefined) return undefined;
  const passing = chain
    .slice(chain.indexOf(module) + 1)
    .flatMap(({ directory, contract }) =>
      (contract.visible ?? []).filter(({ via }) => via !== "" && isWithin(module.directory, child(directory, via))),
    );
  return passing.length === 0 ? own : [...own, ...passing];
}

export function interfaceFileOf({ directory, contract }: Module): string | undefined {
  return contract.interfaceFile === undefined ? undefined : child(directory, contract.interfaceFile.path);
}

/** Whether a path is the module's `interface` file. One typed in the wrong letter case, or as one would import it, must not shut the module. */
export function isInterfaceFile(module: Module, path: string): boolean {
  const interfaceFile = interfaceFileOf(module)?.toLowerCase();
  const file = path.toLowerCase();
  return interfaceFile === file || (interfaceFile !== undefined && interfaceFile + extension(file) === file);
}

export function namesOf(listed: ReadonlyArray<Listed>): Array<string> {
  return [...new Set(listed.map(({ name }) => name))];
}
