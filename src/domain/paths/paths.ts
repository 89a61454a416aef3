// Every path inside pi-belay is absolute, normalised and written with `/`, on Windows too (`C:/work`, `//host/share`).

const WINDOWS_ROOT = /^(?:[A-Za-z]:\/|\/\/[^/]+\/[^/]+\/?)/;

/** The leading `/`, `C:/` or `//host/share/` of a path; empty for a relative one. */
export function rootOf(path: string): string {
  if (path[0] === "/" && path[1] !== "/") return "/";
  const root = WINDOWS_ROOT.exec(path)?.[0];
  if (root !== undefined) return root.endsWith("/") ? root : `${root}/`;
  return path.startsWith("/") ? "/" : "";
}

/** Resolves `.` and `..` by text alone. The kind of `base` decides whether drives, shares and `\` mean anything. */
export function resolve(base: string, path: string): string {
  const baseRoot = rootOf(base);
  const isWindows = baseRoot.length > 1;
  const written = isWindows ? path.replaceAll("\\", "/") : path;
  const ownRoot = isWindows ? rootOf(written) : written.startsWith("/") ? "/" : "";
  const root = ownRoot.length > 1 ? ownRoot.replace(/^[a-z]:/, (drive) => drive.toUpperCase()) : baseRoot;
  const rest = ownRoot === "" ? `${base.slice(baseRoot.length)}/${written}` : written.slice(ownRoot.length);
  const segments: Array<string> = [];
  for (const segment of rest.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return root + segments.join("/");
}

/** `~` and `~/a` start at `home`, and on Windows `~\a` does too. Any other path, such as `~a`, stays as it is. */
export function expandHome(path: string, home: string): string {
  return path.replace(rootOf(home) === "/" ? /^~(?=$|\/)/ : /^~(?=$|[/\\])/, () => home);
}

/** Appends a name, or a relative path that is already normal. */
export function child(directory: string, name: string): string {
  return directory.endsWith("/") ? directory + name : `${directory}/${name}`;
}

/** A root is its own parent. */
export function parent(path: string): string {
  const root = rootOf(path);
  const cut = path.lastIndexOf("/");
  return cut < root.length ? root : path.slice(0, cut);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** In lower case and with its dot; empty if there is none. */
export function extension(path: string): string {
  const name = baseName(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(dot).toLowerCase() : "";
}

/** Whether `path` is `directory` or lies below it. */
export function isWithin(directory: string, path: string): boolean {
  if (!path.startsWith(directory)) return false;
  return path.length === directory.length || directory.endsWith("/") || path[directory.length] === "/";
}

/** Empty for the directory itself, and `undefined` for a path outside it. */
export function relative(directory: string, path: string): string | undefined {
  if (!isWithin(directory, path)) return undefined;
  return path.slice(directory.endsWith("/") ? directory.length : directory.length + 1);
}

/** From `directory` up to `top` (or the root), both included. Empty if `directory` is outside `top`. */
export function ancestors(directory: string, top: string = rootOf(directory)): Array<string> {
  if (!isWithin(top, directory)) return [];
  const found = [directory];
  for (let current = directory; current.length > top.length; found.push(current)) current = parent(current);
  return found;
}

/** Relative to `directory` where it lies within, else absolute. Pass it through `oneLine` before showing it. */
export function shortPath(directory: string, path: string): string {
  const inside = relative(directory, path);
  return inside === "" ? "." : (inside ?? path);
}

/** Gives a path as a message should show it. */
export type Show = (path: string) => string;
