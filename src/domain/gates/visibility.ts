import { child, extension, isWithin } from "../paths/paths.ts";
import { type Contract, importKey, type ListedName, type Module, type ModuleChain } from "./contract.ts";

type Names = ReadonlyArray<ListedName> | undefined;

/** A module's own entries, and the `sub/Name` entries that pass through it from above. */
function withPassing(chain: ModuleChain, module: Module, entriesOf: (contract: Contract) => Names): Names {
  const own = entriesOf(module.contract);
  if (own === undefined) return undefined;
  const passing = chain
    .slice(chain.indexOf(module) + 1)
    .flatMap(({ directory, contract }) =>
      (entriesOf(contract) ?? []).filter(({ via }) => via !== "" && isWithin(module.directory, child(directory, via))),
    );
  return passing.length === 0 ? own : [...own, ...passing];
}

/** What a module of the chain may newly export; `undefined` where that is free. */
export function listedIn(chain: ModuleChain, module: Module): Names {
  return withPassing(chain, module, ({ visible }) => visible);
}

/** What outsiders may import from a module of the chain; `undefined` where that is free. */
export function exposedIn(chain: ModuleChain, module: Module): Names {
  return withPassing(chain, module, (contract) => contract[importKey(contract)]);
}

export function interfaceFileOf({ directory, contract }: Module): string | undefined {
  return contract.interfaceFile === undefined ? undefined : child(directory, contract.interfaceFile.path);
}

/** The one file that outsiders may import, stated or implied. */
export function entranceOf(module: Module): string | undefined {
  return interfaceFileOf(module) ?? module.impliedInterface;
}

/** Whether a path is the module's `interface` file. `interface: Index` also names index.ts, so a slip shuts nobody out. */
export function isInterfaceFile(module: Module, path: string): boolean {
  const interfaceFile = interfaceFileOf(module)?.toLowerCase();
  const file = path.toLowerCase();
  return interfaceFile === file || (interfaceFile !== undefined && interfaceFile + extension(file) === file);
}

/** Each violation of a list holds all names of that list. A check may meet thousands, so they share one array. */
const names = new WeakMap<ReadonlyArray<ListedName>, ReadonlyArray<string>>();

export function namesOf(listed: ReadonlyArray<ListedName>): ReadonlyArray<string> {
  const found = names.get(listed) ?? [...new Set(listed.map(({ name }) => name))];
  names.set(listed, found);
  return found;
}
