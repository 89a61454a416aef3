import { type SourceDisk, type ReadingSource, remembered } from "./disk.ts";

/** A manifest's strings, by their whole dotted key. Other values leave an empty list. */
export type TomlStrings = ReadonlyMap<string, ReadonlyArray<string>>;

const TOKEN = /#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w-]+|[[\]{}=,\n]/g;

/** Reads just enough TOML to find names and paths, and never fails. */
function tomlStrings(text: string): TomlStrings {
  const found = new Map<string, Array<string>>();
  /** The value being read, and those around it. */
  const open: Array<{ readonly key: string; readonly isTable: boolean }> = [];
  let table = "";
  let words: Array<string> = [];
  let key: string | undefined;
  const below = (outer: string): string => [outer, ...words].filter((word) => word !== "").join(".");
  for (const [token] of text.matchAll(TOKEN)) {
    const around = open.at(-1);
    const valueOf = key ?? (around?.isTable === false ? around.key : undefined);
    const isString = /^["']/.test(token);
    if (isString && valueOf !== undefined) found.get(valueOf)?.push(token.slice(1, -1));
    else if (isString || /^[\w-]/.test(token)) words.push(isString ? token.slice(1, -1) : token);
    else if (!token.startsWith("#")) {
      const assigned = token === "=" ? below(around?.key ?? table) : undefined;
      if (assigned !== undefined && !found.has(assigned)) found.set(assigned, []);
      if (token === "[" || token === "{") {
        if (valueOf !== undefined) open.push({ key: valueOf, isTable: token === "{" });
      } else if (token === "]" || token === "}") {
        if (open.pop() === undefined && words.length > 0) table = below("");
      }
      key = assigned;
      words = [];
    }
  }
  return found;
}

export const tomlAt = remembered(function* (disk: SourceDisk, path): ReadingSource<TomlStrings> {
  return tomlStrings((yield* disk.text(path)) ?? "");
});
