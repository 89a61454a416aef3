// What a path alone says about whether its file may hold a secret.
import { baseName, relative } from "./paths.ts";

/** Markdown is written to be read, so it may go to the model although git ignores it, as `CLAUDE.local.md` does. */
export function isMarkdown(path: string): boolean {
  return /\.(?:md[cx]?|markdown)$|^\.cursorrules$/i.test(baseName(path));
}

/** `.git/config` may hold a token in a remote's address. */
export function isInGitDirectory(top: string, path: string): boolean {
  return /(?:^|\/)\.git(?:\/|$)/i.test(relative(top, path) ?? "");
}

/** A file into which people type keys, whether or not git ignores it. */
export function isNamedLikeSecret(path: string): boolean {
  return /^\.env|\.(?:env|pem|key)$/i.test(baseName(path));
}
