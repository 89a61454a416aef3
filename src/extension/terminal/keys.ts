// From what a terminal sends to the keys of the browser.
import type * as Tui from "@earendil-works/pi-tui";
import { type Key, NAMED_KEYS } from "../../domain/index.ts";

type KeyDecoders = Pick<typeof Tui, "matchesKey" | "decodeKittyPrintable">;

const PASTE = { start: "\u001B[200~", end: "\u001B[201~" };

/** Nothing for a key that the browser has no use for, such as F5. */
export function keyOfInput(data: string, decoders: KeyDecoders): Key | undefined {
  if (decoders.matchesKey(data, "ctrl+c")) return { name: "escape" };
  const name = NAMED_KEYS.find((key) => decoders.matchesKey(data, key));
  if (name !== undefined) return { name };
  if (data.startsWith(PASTE.start)) return { text: data.slice(PASTE.start.length).replace(PASTE.end, "") };
  const text = decoders.decodeKittyPrintable(data) ?? data;
  return /\p{Cc}/u.test(text) ? undefined : { text };
}
