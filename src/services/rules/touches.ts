// Rules that are due because a call touches a file.
import * as Effect from "effect/Effect";
import { deliveryText, holdText, ruleBlocks } from "../../domain/rules/model-text.ts";
import { Composer } from "../../domain/rules/passage.ts";
import { covering, isInPrompt, matching, type Rule } from "../../domain/rules/rule.ts";
import type { Target } from "../../domain/tool-call.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { Settings } from "../settings.ts";
import { type Footprint, footprintOfFile, kindOf } from "./footprint.ts";
import type { Delivery, Ledger } from "./ledger.ts";
import type { Library } from "./library.ts";

export interface Touches {
  hold(target: Target): Effect.Effect<Delivery | undefined>;
  /** `changed` are files that the call changed without naming them. */
  deliver(footprint: Footprint, changed: ReadonlyArray<string>): Effect.Effect<Delivery | undefined>;
}

/** How many rule files one call looks at for edits. Each costs a `stat`. */
const MOST_VERIFIED = 24;
const MATCHES_BETWEEN_PAUSES = 20_000;

export const makeTouches: (
  library: Library,
  ledger: Ledger,
) => Effect.Effect<Touches, never, Environment | Files | Settings> = Effect.fnUntraced(function* (library, ledger) {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const { beforeWrite } = (yield* Settings).config.rules;

  /** Among few rules any edit is noticed, and among many an edit of those that match. */
  const currentRules = Effect.fnUntraced(function* ({ touched, visited }: Footprint, anyChanged: boolean) {
    const { rules } = yield* library.covering(visited);
    if (touched.length === 0 && !anyChanged) return [];
    const likely = rules.length <= MOST_VERIFIED ? rules : matching(rules, touched.at(-1) ?? "");
    return (yield* library.verify(likely.slice(0, MOST_VERIFIED))) ? rules : (yield* library.covering([])).rules;
  });

  return {
    hold: Effect.fnUntraced(function* (target) {
      const footprint = footprintOfFile(target);
      const unseen = (yield* currentRules(footprint, false)).filter(
        (rule) => (rule.beforeWrite ?? beforeWrite) && !isInPrompt(rule) && rule.keys.some(ledger.isUnseen),
      );
      const held = [
        ...new Set(footprint.touched.flatMap((path) => [...covering(unseen, path), ...matching(unseen, path)])),
      ];
      if (held.length === 0) return undefined;
      const composer = new Composer(ledger.isDue);
      const blocks = ruleBlocks(held, composer, launchDirectory);
      return ledger.send(holdText(target.named, held, blocks, launchDirectory), composer.keys);
    }),

    deliver: Effect.fnUntraced(function* (footprint, changed) {
      const rules = yield* currentRules(footprint, changed.length > 0);
      const due = rules.filter(({ channel, keys }) => channel === "globs" && keys.some(ledger.isDueOnTouch));
      const causes = new Map<Rule, string>();
      let [waiting, work] = [due, 0];
      for (const [index, path] of [...footprint.touched, ...changed].entries()) {
        if (waiting.length === 0) break;
        work += waiting.length;
        if (work > MATCHES_BETWEEN_PAUSES) work = yield* Effect.as(Effect.yieldNow, 0);
        const matched = matching(waiting, path);
        if (matched.length === 0) continue;
        if (index >= footprint.touched.length && (yield* kindOf(files, path)) !== "file") continue;
        for (const rule of matched) causes.set(rule, path);
        waiting = waiting.filter((rule) => !causes.has(rule));
      }
      // Nothing may yield from here to `send`, or two calls of one message could both carry a rule.
      const composer = new Composer(ledger.isDueOnTouch);
      const blocks = ruleBlocks(
        due.filter((rule) => causes.has(rule)),
        composer,
        launchDirectory,
      );
      if (blocks.length === 0) return undefined;
      return ledger.send(deliveryText([...causes.values()], blocks, launchDirectory), composer.keys);
    }),
  };
});
