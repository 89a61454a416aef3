import { withLineFeeds } from "../text/text.ts";
import type { Replacement } from "./host-call.ts";
import { keepingLayout, placesOf, withPlainQuotes } from "./loose-match.ts";

/** The piece of the text that the model means. */
function meantBy(typed: string, text: string): string | undefined {
  if (text.includes(typed)) return typed;
  const at = withPlainQuotes(text).indexOf(withPlainQuotes(typed));
  if (at >= 0) return text.slice(at, at + typed.length);
  const lines = text.split("\n");
  const wanted = typed.replace(/\n$/, "").split("\n");
  const [place] = placesOf(lines, wanted);
  if (place !== undefined) return lines.slice(place, place + wanted.length).join("\n");
  return text.includes(typed.trim()) ? typed.trim() : undefined;
}

function replace(text: string, { oldText, newText, all }: Replacement): string | undefined {
  const replacement = withLineFeeds(newText);
  if (oldText === "") return text.trim() === "" ? replacement : undefined;
  const meant = meantBy(withLineFeeds(oldText), text);
  if (meant === undefined || meant === "") return undefined;
  const parts = text.split(meant);
  return parts.length === 2 || all === true ? parts.join(replacement) : undefined;
}

/**
 * What the replacements, each made in the result of the one before, make of a text; `undefined` if one fits nowhere
 * or is ambiguous. To match more loosely than the tool does no harm: such an edit would have failed anyway.
 */
export function applyReplacements(text: string, replacements: ReadonlyArray<Replacement>): string | undefined {
  return keepingLayout(text, (plain) =>
    replacements.reduce<string | undefined>((now, one) => (now === undefined ? now : replace(now, one)), plain),
  );
}
