import { isUtf8 } from "node:buffer";

const ESCAPE_BASE = 0xdc00;

/** A name from the disk as a string. Bytes that are not UTF-8 become lone surrogates, so that nothing is lost. */
export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : ESCAPE_BASE + byte)).join("");
}

/** The reverse of `decodeName`, for a whole path. Windows takes lone surrogates as they are. */
export function toNative(path: string): string | Buffer {
  if (path.isWellFormed() || process.platform === "win32") return path;
  return Buffer.concat(
    Array.from(path, (character) => {
      const byte = character.charCodeAt(0) - ESCAPE_BASE;
      return character.length === 1 && byte >= 0x80 && byte <= 0xff ? Buffer.of(byte) : Buffer.from(character);
    }),
  );
}

/** A path from Node in our form. Each segment is decoded alone, as a listing of its directory would give it. */
export function fromNative(path: string | Buffer): string {
  const text =
    typeof path === "string" || isUtf8(path)
      ? path.toString()
      : path
          .toString("latin1")
          .split("/")
          .map((segment) => decodeName(Buffer.from(segment, "latin1")))
          .join("/");
  return process.platform === "win32" ? text.replaceAll("\\", "/") : text;
}
