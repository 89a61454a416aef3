// Changes as a patch that `git apply` takes, with modes, renames, links and binary files. Its text has one character for each byte.
import * as TextDiff from "effect/TextDiff";
import { toBytes } from "../../text/text.ts";
import type { PathState } from "../entry.ts";
import { diffLines, isMergeable, widen } from "../undo/merge.ts";

/** A file or a link as git sees it. */
export interface PatchSide {
  /** The bytes of its path from the top of the repository. */
  readonly name: Uint8Array;
  readonly mode: "100644" | "100755" | "120000";
  readonly bytes: Uint8Array;
}

export interface PatchTools {
  readonly blobId: (bytes: Uint8Array) => string;
  readonly deflate: (bytes: Uint8Array) => Uint8Array;
}

const NO_BLOB = "0".repeat(40);
const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_TO_A_LINE = 52;

/** Nothing for a directory, which git does not track. `content` is that of a file. */
export function patchSide(name: Uint8Array, entry: PathState | undefined, content: Uint8Array): PatchSide | undefined {
  if (entry?.kind === "link") return { name, mode: "120000", bytes: toBytes(entry.target) };
  return entry?.kind === "file"
    ? { name, mode: (entry.mode & 0o100) === 0 ? "100644" : "100755", bytes: content }
    : undefined;
}

function quoted(prefix: string, name: Uint8Array): string {
  const plain = widen(name);
  const escaped = plain.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === plain && !plain.includes(" ") ? prefix + plain : `"${prefix}${escaped}"`;
}

/** Each line starts with a letter for its count of bytes, and has five digits for each four of them. */
function binaryLines(bytes: Uint8Array, { deflate }: PatchTools): string {
  const packed = deflate(bytes);
  let text = `literal ${bytes.length}\n`;
  for (let start = 0; start < packed.length; start += BYTES_TO_A_LINE) {
    const line = packed.subarray(start, start + BYTES_TO_A_LINE);
    text += BASE_85.charAt(9 + line.length);
    for (let at = 0; at < line.length; at += 4) {
      const value = [0, 1, 2, 3].reduce((sum, offset) => sum * 256 + (line[at + offset] ?? 0), 0);
      text += [4, 3, 2, 1, 0].map((place) => BASE_85.charAt(Math.floor(value / 85 ** place) % 85)).join("");
    }
    text += "\n";
  }
  return `${text}\n`;
}

export function patchOf(old: PatchSide | undefined, now: PatchSide | undefined, tools: PatchTools): string {
  const [from, to] = [(old ?? now)?.name, (now ?? old)?.name];
  if (from === undefined || to === undefined) return "";
  if (old && now && (old.mode === "120000") !== (now.mode === "120000"))
    return patchOf(old, undefined, tools) + patchOf(undefined, now, tools);

  const [oldId, newId] = [old, now].map((side) => (side === undefined ? NO_BLOB : tools.blobId(side.bytes)));
  const header = [
    ...(old === undefined ? [`new file mode ${now?.mode}`] : []),
    ...(now === undefined ? [`deleted file mode ${old?.mode}`] : []),
    ...(old && now && old.mode !== now.mode ? [`old mode ${old.mode}`, `new mode ${now.mode}`] : []),
    ...(widen(from) === widen(to) ? [] : [`rename from ${quoted("", from)}`, `rename to ${quoted("", to)}`]),
    ...(oldId === newId ? [] : [`index ${oldId}..${newId}${old?.mode === now?.mode ? ` ${now?.mode}` : ""}`]),
  ];
  if (header.length === 0) return "";
  const head = [`diff --git ${quoted("a/", from)} ${quoted("b/", to)}`, ...header, ""].join("\n");
  const [oldBytes = new Uint8Array(), newBytes = new Uint8Array()] = [old?.bytes, now?.bytes];
  if (oldId === newId || oldBytes.length + newBytes.length === 0) return head;
  if (!isMergeable(oldBytes) || !isMergeable(newBytes))
    return `${head}GIT binary patch\n${binaryLines(newBytes, tools)}${binaryLines(oldBytes, tools)}`;
  const names = { fromFile: old ? quoted("a/", from) : "/dev/null", toFile: now ? quoted("b/", to) : "/dev/null" };
  return head + TextDiff.unified(diffLines(widen(oldBytes), widen(newBytes)), names);
}
