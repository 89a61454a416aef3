import * as Effect from "effect/Effect";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import { statusLine } from "../../domain/checkpoints/review/listing.ts";
import type { Switch } from "../../domain/commands/arguments.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import { type Part, PARTS } from "../../domain/settings/schema.ts";
import { Review } from "../checkpoints/review/review.ts";
import type { Fault } from "../ports/fault.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { DebugLog } from "../pipeline/debug-log.ts";
import { describeFault } from "../pipeline/policy.ts";
import { Project } from "../project/project.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import { Settings } from "../project/settings.ts";

type Parts = Freshness | Gates | LoopBreaker | Review | Rtk | Rules;

const wordFor = (part: Part): string => (part === "snapshots" ? "checkpoints" : part);

const row = (name: string, state: string, text: string): string =>
  `  ${name.padEnd(11)}${state.padEnd(5)}${text}`.trimEnd();

/** The lines of `/guard`. */
export const guardReport: (
  conversation: Conversation,
) => Effect.Effect<ReadonlyArray<string>, never, Parts | DebugLog | Project | Settings> = Effect.fnUntraced(function* (
  conversation: Conversation,
) {
  const settings = yield* Settings;
  const { file } = yield* DebugLog;
  const summaries: Record<Part, Effect.Effect<string | ReadonlyArray<string>, Fault, Parts>> = {
    gates: Gates.use((gates) => gates.summary),
    rules: Rules.use((rules) => rules.summary),
    rtk: Rtk.use((rtk) => rtk.summary),
    freshness: Freshness.useSync((freshness) => freshness.summary()),
    snapshots: Review.use((review) => review.summary(conversation)),
    loop: LoopBreaker.useSync((loop) => loop.summary()),
  };
  const rows = [`pi-belay in ${(yield* Project).root}`];
  const details: Array<string> = [];
  for (const part of PARTS) {
    const summary = yield* Effect.catchCause(summaries[part], (cause) =>
      Effect.succeed(`failed: ${describeFault(cause)}`),
    );
    const [first = "", ...more] = [summary].flat();
    rows.push(row(part, settings.isOn(part) ? "on" : "off", first));
    details.push(...more);
  }
  details.push(...settings.problems.map((problem) => `Settings: ${describeProblem(problem)}`));
  details.push(`Debug log: ${file ?? "off (set PI_BELAY_DEBUG=1)"}`);
  return [...rows, "", ...details];
});

/** The line for the footer. */
export const guardStatus: (conversation: Conversation) => Effect.Effect<string | undefined, never, Review | Settings> =
  Effect.fnUntraced(function* (conversation: Conversation) {
    const settings = yield* Settings;
    const off = PARTS.filter((part) => !settings.isOn(part)).map(wordFor);
    return statusLine(yield* Effect.orElseSucceed((yield* Review).standing(conversation), () => undefined), off);
  });

/** Switches parts for this session, and gives the line to show. */
export const switchParts: (change: Switch) => Effect.Effect<string, never, Rtk | Settings> = Effect.fnUntraced(
  function* ({ on, parts }: Switch) {
    const settings = yield* Settings;
    for (const part of parts) {
      if (part === "rtk") yield* (yield* Rtk).setOn(on);
      else settings.setOn(part, on);
    }
    return `${parts.map(wordFor).join(", ")}: ${on ? "on" : "off"} for this session.`;
  },
);
