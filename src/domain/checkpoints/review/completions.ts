// What Tab offers after /undo, /redo and /checkpoints.
import * as Result from "effect/Result";
import { quoteWord, splitWords } from "../../commands/words.ts";
import { lookUp, timeline } from "../conversation.ts";
import { FLAGS } from "../undo/request.ts";
import type { Known } from "../undo/select.ts";
import { fileChanges, pathsOf } from "./files.ts";
import { captionOf, undosListed } from "./listing.ts";

/** pi replaces all the arguments, so `value` holds them all. */
export interface Completion {
  readonly value: string;
  readonly label: string;
  readonly description?: string;
}

const MOST_OFFERS = 200;
const CAPTION_WIDTH = 60;

/** `typed` gives a path as the user would type it. */
export function completions(
  known: Known,
  command: keyof typeof FLAGS,
  text: string,
  typed: (path: string) => string,
): Array<Completion> {
  const { history, conversation } = known;
  const start = text.search(/(?:\\ |\S)*$/);
  const [before, last] = [text.slice(0, start), text.slice(start)];
  const words = splitWords(before) ?? [];
  const divider = words.indexOf("--");
  const target = words.slice(0, divider < 0 ? undefined : divider).find((word) => !word.startsWith("-"));
  const checkpoints = timeline(history, conversation);

  const paths = (): Array<Omit<Completion, "value">> => {
    const named = target === undefined ? undefined : Result.getOrUndefined(lookUp(history, conversation, target));
    const entries = named?.entries ?? checkpoints.map(({ run }) => run);
    const changed = entries.flatMap(({ changes }) => fileChanges(changes).flatMap(pathsOf));
    return [...new Set(changed)]
      .map(typed)
      .filter((name) => !/\p{C}/u.test(name) && !words.includes(name))
      .map((name) => ({ label: quoteWord(name) }));
  };
  const names = (): Array<Omit<Completion, "value">> => {
    const rangeStart = /^.*\.\./.exec(last)?.[0] ?? "";
    const runs = checkpoints.map(({ name, run }) => ({ name: rangeStart + name, entry: run })).reverse();
    return [...runs, ...undosListed(known, false).reverse()].map(({ name, entry }) => {
      return { label: name, description: captionOf(entry, CAPTION_WIDTH) };
    });
  };
  // After a space Enter should run the command, so flags wait for their dash.
  const flags = last.startsWith("-") ? FLAGS[command].filter((flag) => !words.includes(flag)) : [];
  const offers =
    divider >= 0
      ? paths()
      : [...(target === undefined && command !== "redo" ? names() : []), ...flags.map((label) => ({ label }))];
  const open = offers.filter(({ label }) => label.startsWith(last));
  // Offering a finished word would make Enter accept the offer instead of running the command.
  if (open.some(({ label }) => label === last)) return [];
  return open.slice(0, MOST_OFFERS).map((offer) => ({ ...offer, value: before + offer.label }));
}
