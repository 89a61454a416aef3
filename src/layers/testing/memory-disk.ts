import { baseName, child, parent, resolve, rootOf } from "../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../domain/text/text.ts";
import { FileError, type FileInfo } from "../../services/ports/files.ts";

interface NodeMetadata {
  mode: number;
  links: number;
  owner: FileInfo["owner"];
  modifiedAt: number;
}

export type MemoryNode = NodeMetadata &
  (
    | { readonly kind: "file"; bytes: Uint8Array }
    | { readonly kind: "link"; readonly target: string }
    | { readonly kind: "directory"; readonly entries: Map<string, MemoryNode> }
  );

const MOST_LINKS = 40;

export function fileError(reason: FileError["reason"], path: string, cause: string): FileError {
  return new FileError({ reason, path, message: `${path}: ${cause}` });
}

export function existingNode(path: string, node: MemoryNode | undefined): MemoryNode {
  if (node === undefined) throw fileError("NotFound", path, "no such file or directory");
  return node;
}

export function entriesOfNode(path: string, node: MemoryNode | undefined): ReadonlyMap<string, MemoryNode> {
  if (node?.kind !== "directory") throw fileError("NotFound", path, "no such directory");
  return node.entries;
}

export function targetOfNode(path: string, node: MemoryNode | undefined): string {
  if (node?.kind !== "link") throw fileError("Other", path, "not a link");
  return node.target;
}

/** A file system in memory. Its methods are synchronous and throw a `FileError`; tests use them to act as the user. */
export class MemoryDisk {
  /** Called before each operation of the `Files` layer. What it throws is that operation's failure. */
  intercept: ((operation: string, path: string) => void) | undefined;
  readonly #roots = new Map<string, MemoryNode>();
  readonly #ignoresCase: boolean;
  #ticks = 0;

  constructor(options: { readonly ignoresCase?: boolean | undefined } = {}) {
    this.#ignoresCase = options.ignoresCase ?? false;
  }

  /** @internal The time stamp of the latest change. */
  get time(): number {
    return this.#ticks;
  }

  /** Writes a file, through links, and makes its missing parents. */
  write(path: string, content: string | Uint8Array, mode: number = 0o644): void {
    const real = this.realPath(path);
    const bytes = typeof content === "string" ? toBytes(content) : Uint8Array.from(content);
    const node = this.node(real);
    if (node?.kind === "directory") throw fileError("Other", path, "it is a directory");
    if (node?.kind === "file") Object.assign(node, { bytes, modifiedAt: this.#tick() });
    else this.#add(real, { kind: "file", bytes, ...this.#metadata(mode) });
  }

  /** `undefined` where there is no file. */
  text(path: string): string | undefined {
    const node = this.node(this.realPath(path));
    return node?.kind === "file" ? fromBytes(node.bytes) : undefined;
  }

  makeDirectory(path: string, mode: number = 0o755): void {
    const real = this.realPath(path);
    const node = this.node(real);
    if (node === undefined) this.#add(real, { kind: "directory", entries: new Map(), ...this.#metadata(mode) });
    else if (node.kind !== "directory") throw fileError("Exists", path, "file already exists");
  }

  makeLink(path: string, target: string): void {
    this.#add(path, { kind: "link", target, ...this.#metadata(0o777) });
  }

  /** Removes a file, a link, or a directory with all that it holds. */
  remove(path: string): void {
    const entries = this.#entriesAround(path);
    if (entries?.delete(this.#spelling(entries, baseName(path))) === true) this.#touchParent(path);
  }

  /** Replaces whatever is at `to`. */
  move(from: string, to: string): void {
    const node = existingNode(from, this.node(from));
    this.remove(from);
    this.remove(to);
    this.#add(to, node);
  }

  setMode(path: string, mode: number): void {
    existingNode(path, this.node(this.realPath(path))).mode = mode;
  }

  /** Everything below a directory, by relative path, in a form that tests can compare. */
  tree(directory: string): Record<string, string> {
    const node = this.node(directory);
    const found: Record<string, string> = {};
    for (const [name, entry] of node?.kind === "directory" ? node.entries : []) {
      const mode = entry.mode.toString(8);
      if (entry.kind === "link") found[name] = `link to ${entry.target}`;
      else found[name] = entry.kind === "file" ? `${mode} ${fromBytes(entry.bytes)}` : `${mode} directory`;
      for (const [below, state] of Object.entries(this.tree(child(directory, name)))) found[`${name}/${below}`] = state;
    }
    return found;
  }

  /** @internal What is at a path. Only a link in its last segment is not followed. */
  node(path: string): MemoryNode | undefined {
    if (parent(path) === path) return this.#root(path);
    const entries = this.#entriesAround(path);
    return entries?.get(this.#spelling(entries, baseName(path)));
  }

  realPath(path: string): string {
    return this.#follow(path).path;
  }

  #follow(path: string, linksLeft: number = MOST_LINKS): { path: string; node: MemoryNode | undefined } {
    const root = rootOf(path);
    let at: { path: string; node: MemoryNode | undefined } = { path: root, node: this.#root(root) };
    for (const segment of path.slice(root.length).split("/")) {
      if (segment === "" || segment === ".") continue;
      if (segment === "..") {
        at = this.#follow(parent(at.path), linksLeft);
        continue;
      }
      const entries = at.node?.kind === "directory" ? at.node.entries : undefined;
      const name = entries === undefined ? segment : this.#spelling(entries, segment);
      const node = entries?.get(name);
      if (node?.kind !== "link") at = { path: child(at.path, name), node };
      else if (linksLeft === 0) throw fileError("Other", path, "too many symbolic links encountered");
      else {
        const target = rootOf(node.target) === "" ? child(at.path, node.target) : resolve(at.path, node.target);
        at = this.#follow(target, linksLeft - 1);
      }
    }
    return at;
  }

  #root(root: string): MemoryNode {
    const node = this.#roots.get(root) ?? { kind: "directory", entries: new Map(), ...this.#metadata(0o755) };
    this.#roots.set(root, node);
    return node;
  }

  #entriesAround(path: string): Map<string, MemoryNode> | undefined {
    const { node } = this.#follow(parent(path));
    return node?.kind === "directory" ? node.entries : undefined;
  }

  #spelling(entries: ReadonlyMap<string, MemoryNode>, name: string): string {
    if (!this.#ignoresCase) return name;
    return [...entries.keys()].find((known) => known.toLowerCase() === name.toLowerCase()) ?? name;
  }

  #add(path: string, node: MemoryNode): void {
    this.makeDirectory(parent(path));
    if (this.node(path) !== undefined) throw fileError("Exists", path, "file already exists");
    this.#entriesAround(path)?.set(baseName(path), node);
    this.#touchParent(path);
  }

  #touchParent(path: string): void {
    const { node } = this.#follow(parent(path));
    if (node !== undefined) node.modifiedAt = this.#tick();
  }

  /** Never a whole second, which would pass for the time stamp of a coarse file system. */
  #tick(): number {
    return (this.#ticks += this.#ticks % 1000 === 999 ? 2 : 1);
  }

  #metadata(mode: number): NodeMetadata {
    return { mode, links: 1, owner: { uid: 0, gid: 0 }, modifiedAt: this.#tick() };
  }
}
