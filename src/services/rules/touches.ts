// Rules that are due because a call touches a file.
import * as Effect from "effect/Effect";
import { deliveryText, dueBlocks, holdText } from "../../domain/rules/model-text.ts";
import { Composer } from "../../domain/rules/passage.ts";
import { alwaysRulesFor, isInPrompt, type LoadedRule } from "../../domain/rules/rule.ts";
import type { Target } from "../../domain/call/tool-call.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { peekKind } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { type Footprint, footprintOfFile } from "./footprint.ts";
import { type Delivery, Due } from "./due.ts";
import { RuleIndex } from "./rule-index.ts";

type Delivering = Effect.fn.Return<Delivery | undefined, never, Due | Environment | Files | RuleIndex | Settings>;

/** Up to this many rules, a call looks at them all for edits. Each costs a `stat`. */
const FEW_RULES = 24;
const PATHS_BETWEEN_PAUSES = 100;

const pauseAt = (index: number): Effect.Effect<void> =>
  (index + 1) % PATHS_BETWEEN_PAUSES === 0 ? Effect.yieldNow : Effect.void;

/** The rules, read again if one was edited. Of many rules, only those that match the paths are checked for edits. */
const currentRules = Effect.fnUntraced(function* (visited: ReadonlyArray<string>, paths: ReadonlyArray<string>) {
  const ruleIndex = yield* RuleIndex;
  const found = yield* ruleIndex.covering(visited);
  const likely = new Set(found.rules.length <= FEW_RULES ? found.rules : []);
  for (const [index, path] of paths.entries()) {
    if (likely.size === found.rules.length) break;
    yield* pauseAt(index);
    for (const rule of found.matching(path, (each) => !likely.has(each))) likely.add(rule);
  }
  return (yield* ruleIndex.verify([...likely])) ? found : yield* ruleIndex.covering([]);
});

/** The refusal of a write whose `beforeWrite` rules the model has not seen yet. */
export const holdForRules = Effect.fnUntraced(function* (target: Target): Delivering {
  const { launchDirectory } = yield* Environment;
  const dueTexts = yield* Due;
  const { beforeWrite } = (yield* Settings).config.rules;
  const holdsWrites = (rule: LoadedRule): boolean =>
    (rule.beforeWrite ?? beforeWrite) && !isInPrompt(rule) && rule.keys.some(dueTexts.isUnseen);
  const { touched, visited } = footprintOfFile(target);
  const { rules, matching } = yield* currentRules(visited, touched);
  const holding = rules.filter(holdsWrites);
  if (holding.length === 0) return undefined;
  const held = [
    ...new Set(touched.flatMap((path) => [...alwaysRulesFor(holding, path), ...matching(path, holdsWrites)])),
  ];
  if (held.length === 0) return undefined;
  const composer = new Composer(dueTexts.isDue);
  const blocks = dueBlocks("rule", held, composer, launchDirectory);
  return dueTexts.send(holdText(target.named, held, blocks, launchDirectory), composer.keys);
});

/** `changed` are files that the call changed without naming them. */
export const deliverRules = Effect.fnUntraced(function* (
  { touched, visited }: Footprint,
  changed: ReadonlyArray<string>,
): Delivering {
  const { launchDirectory } = yield* Environment;
  const dueTexts = yield* Due;
  const files = yield* Files;
  const paths = [...touched, ...changed];
  if (paths.length === 0) return undefined;
  const { rules, matching } = yield* currentRules(visited, paths);
  const causes = new Map<LoadedRule, string>();
  const isWanted = (rule: LoadedRule): boolean => !causes.has(rule) && rule.keys.some(dueTexts.isDueOnTouch);
  for (const [index, path] of paths.entries()) {
    yield* pauseAt(index);
    const matched = matching(path, isWanted);
    if (matched.length === 0 || (index >= touched.length && (yield* peekKind(files, path)) !== "file")) continue;
    for (const rule of matched) causes.set(rule, path);
  }
  if (causes.size === 0) return undefined;
  // Nothing may yield from here to `send`, or two calls of one message could both carry a rule.
  const composer = new Composer(dueTexts.isDueOnTouch);
  const due = rules.filter((rule) => causes.has(rule));
  const blocks = dueBlocks("rule", due, composer, launchDirectory);
  if (blocks.length === 0) return undefined;
  return dueTexts.send(deliveryText([...causes.values()], blocks, launchDirectory), composer.keys);
});
