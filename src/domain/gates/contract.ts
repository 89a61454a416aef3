import { relative } from "../paths/paths.ts";
import type { Config } from "../settings/schema.ts";
import type { Unreadable } from "../text/frontmatter.ts";

/** An entry of `readonly`, `generated` or `sealed`. */
export interface PathEntry {
  readonly text: string;
  readonly line: number;
  /** Tests a path relative to the descriptor. */
  matches(path: string): boolean;
}

/** An entry of `visible` or `exposes`. */
export interface ListedName {
  readonly text: string;
  readonly line: number;
  /** The `sub` of `sub/Name`, or empty. */
  readonly via: string;
  readonly name: string;
  readonly modifier: string | undefined;
}

/** An entry of `imports.allow` or `imports.deny`. */
export interface DependencyEntry {
  readonly text: string;
  readonly line: number;
  /** It starts with `!`, and so takes something out of the denied rest. */
  readonly isException: boolean;
  /** What it names, without that `!` and without an ending that means "and all below", such as Go's `/...`. */
  readonly bare: string;
  /** It is a path from the descriptor, and not a package. */
  readonly isPath: boolean;
  /** For a path with wildcards, such as `../../*-api`: the way up, and the test for paths from there. */
  readonly glob?: { readonly up: string; matches(path: string): boolean };
}

/** An import that may go round the `interface` file: of one name, or without `name` of anything in that file. */
export interface InterfaceException {
  readonly path: string;
  readonly name: string | undefined;
}

export interface Contract {
  readonly readonly: ReadonlyArray<PathEntry>;
  readonly generated: ReadonlyArray<PathEntry>;
  readonly sealed: ReadonlyArray<PathEntry>;
  /** `undefined` leaves exports free. */
  readonly visible: ReadonlyArray<ListedName> | undefined;
  /** `undefined` leaves it to `visible` what outsiders may import. */
  readonly exposes: ReadonlyArray<ListedName> | undefined;
  /** The `interface` file, relative to the descriptor. */
  readonly interfaceFile: { readonly path: string; readonly line: number } | undefined;
  readonly interfaceExceptions: ReadonlyArray<InterfaceException>;
  readonly allow: ReadonlyArray<DependencyEntry> | undefined;
  readonly deny: ReadonlyArray<DependencyEntry>;
}

export const NO_CONTRACT: Contract = {
  readonly: [],
  generated: [],
  sealed: [],
  visible: undefined,
  exposes: undefined,
  interfaceFile: undefined,
  interfaceExceptions: [],
  allow: undefined,
  deny: [],
};

export interface Flaw {
  readonly line: number;
  readonly message: string;
  /** The descriptor, or one of its keys, could not be read. */
  readonly isError: boolean;
}

export interface Descriptor {
  readonly contract: Contract;
  readonly prose: string;
  /** The text that sets the contract; `undefined` for a file of prose alone. */
  readonly frontmatter: string | undefined;
  readonly flaws: ReadonlyArray<Flaw>;
  /** Why none of the contract could be read, if that is so. */
  readonly unreadable?: Unreadable | undefined;
}

export interface Module extends Descriptor {
  readonly directory: string;
  /** The path of the descriptor. */
  readonly file: string;
  /** The path of the file that `gates.impliedInterface` makes outsiders import. Unlike `interface`, it frees no export. */
  readonly impliedInterface?: string | undefined;
  /** The real path of the descriptor, which differs from `file` if that is a link. */
  readonly realFile?: string | undefined;
  /** A command has changed or removed the descriptor. This is its earlier contract, which holds until the next prompt. */
  readonly isHeld?: boolean;
}

export const IMPLIED_INTERFACES: ReadonlyArray<string> = ["index.ts", "index.tsx", "index.js", "index.jsx", "mod.rs"];

/** The modules around a path, nearest first. */
export type ModuleChain = ReadonlyArray<Module>;

/** The settings, as they come out in one project. */
export interface GateSettings extends Omit<Config["gates"], "sourceRoot"> {
  /** The directory that the setting names. Unset, it is the whole repository. */
  readonly sourceRoot: string;
}

export function textsOf(entries: ReadonlyArray<{ readonly text: string }>): Array<string> {
  return entries.map(({ text }) => text);
}

export function describeException({ path, name }: InterfaceException): string {
  const place = path || ".";
  return name === undefined ? place : `${name} of ${place}`;
}

/** A contract's entries as text, by their key in a descriptor. A key that limits nothing is `undefined`. */
export function listsOf(
  contract: Contract,
  spell: (listed: ListedName) => string,
): Record<string, Array<string> | undefined> {
  const { interfaceFile, interfaceExceptions } = contract;
  const unlessEmpty = (texts: Array<string>): Array<string> | undefined => (texts.length > 0 ? texts : undefined);
  return {
    readonly: unlessEmpty(textsOf(contract.readonly)),
    generated: unlessEmpty(textsOf(contract.generated)),
    visible: contract.visible?.map(spell),
    exposes: contract.exposes?.map(spell),
    sealed: unlessEmpty(textsOf(contract.sealed)),
    interface: interfaceFile && [interfaceFile.path, ...interfaceExceptions.map(describeException)],
    "imports.allow": contract.allow && textsOf(contract.allow),
    "imports.deny": unlessEmpty(textsOf(contract.deny)),
  };
}

export function pathInModule(module: Module, path: string): string {
  return relative(module.directory, path) ?? "";
}

export function isSealedBy(module: Module, path: string): boolean {
  return module.contract.sealed.some((entry) => entry.matches(pathInModule(module, path)));
}

export function isDescriptorName(name: string, descriptorFileName: string): boolean {
  return name.length === descriptorFileName.length && name.toLowerCase() === descriptorFileName.toLowerCase();
}

export function limitsDependencies({ contract }: Module): boolean {
  return contract.allow !== undefined || contract.deny.length > 0;
}

/** The key that lists what outsiders may import. */
export function importKey({ exposes }: Contract): "exposes" | "visible" {
  return exposes === undefined ? "visible" : "exposes";
}

export function limitsOutsiders({ contract, impliedInterface }: Module): boolean {
  return contract[importKey(contract)] !== undefined || (contract.interfaceFile ?? impliedInterface) !== undefined;
}

/** Whether the export gate or the import gate has anything to enforce for this module. */
export function limitsSource(module: Module): boolean {
  return limitsOutsiders(module) || limitsDependencies(module) || module.contract.sealed.length > 0;
}
