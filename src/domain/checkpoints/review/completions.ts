// What Tab offers of the checkpoints after /undo, /redo and /checkpoints.
import * as Result from "effect/Result";
import type { NextWord, Suggestion } from "../../commands/slash-line.ts";
import { quoteWord } from "../../commands/words.ts";
import { commandNames } from "../../host/command-names.ts";
import { lookUp, timeline } from "../conversation.ts";
import type { HistoryInView } from "../undo/select.ts";
import { fileChanges, pathsOf } from "./files.ts";
import { captionOf, undosListed } from "./listing.ts";

const CAPTION_WIDTH = 60;

/** `typed` gives a path as the user would type it. */
export function suggestions(known: HistoryInView, next: NextWord, typed: (path: string) => string): Array<Suggestion> {
  const { history, conversation } = known;
  const checkpoints = timeline(history, conversation);
  if (next.lookUp === "checkpoint") {
    const rangeStart = /^.*\.\./.exec(next.start)?.[0] ?? "";
    const runs = checkpoints.map(({ name, run }) => ({ name: rangeStart + name, entry: run })).reverse();
    return [...runs, ...undosListed(known, false).reverse()].map(({ name, entry }) => {
      return { label: name, description: captionOf(entry, CAPTION_WIDTH) };
    });
  }
  const named = next.target === undefined ? undefined : lookUp(history, conversation, next.target, commandNames());
  const entries = (named && Result.getOrUndefined(named)?.entries) ?? checkpoints.map(({ run }) => run);
  return [...new Set(entries.flatMap(({ changes }) => fileChanges(changes).flatMap(pathsOf)))]
    .map(typed)
    .filter((name) => !/\p{C}/u.test(name))
    .map((name) => ({ label: quoteWord(name) }));
}
