// The browser of checkpoints on a screen in memory.
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { type Key, NAMED_KEYS } from "../../src/domain/checkpoints/browser/step.ts";
import type { BrowserHost } from "../../src/services/checkpoints/review/browse.ts";
import type { Driver } from "./checkpoints.ts";

export const measure = (text: string) => text.length + (text.match(/日/g)?.length ?? 0);

const keyOf = (word: string): Key => {
  const name = NAMED_KEYS.find((known) => known === word);
  return name === undefined ? { text: word } : { name };
};

export async function openBrowser(agent: Driver, size = { width: 80, height: 20 }, host: Partial<BrowserHost> = {}) {
  const screen = { ...size, measure };
  const scope = Scope.makeUnsafe();
  const conversation = () => ({ runs: agent.runs });
  const seen = { draft: undefined as string | undefined, edited: new Array<string>() };
  const browsing = await agent.review((review) =>
    Scope.provide(
      review.browse({
        conversation,
        canRewind: false,
        undo: (asked, ask) => Effect.promise(() => agent.use((c) => c.undo(conversation(), asked, ask))),
        highlight: () => undefined,
        edit: (path, line) => Effect.sync(() => void seen.edited.push(`${path}:${line}`)),
        redraw: () => {},
        close: (draft) => void (seen.draft = draft),
        ...host,
      }),
      scope,
    ),
  );
  const spans = () => browsing.view(screen);
  const lines = () => spans().map((line) => line.map(({ text }) => text).join(""));
  const settle = () => agent.runtime.runPromise(browsing.settled);
  spans();
  await settle();
  return {
    seen,
    spans,
    lines,
    /** Gives the screen after the last key. */
    async press(...keys: Array<string>) {
      for (const key of keys) {
        browsing.press(keyOf(key));
        await settle();
      }
      return lines()
        .map((line) => line.trimEnd())
        .join("\n");
    },
    close: () => agent.runtime.runPromise(Scope.close(scope, Exit.void)),
  };
}
