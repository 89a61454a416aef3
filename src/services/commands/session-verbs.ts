// The commands about a running conversation.
import * as Effect from "effect/Effect";
import { logLines } from "../../domain/commands/guard-log.ts";
import { type Reply, report } from "../../domain/commands/reply.ts";
import type { Given } from "../../domain/commands/verbs.ts";
import { type PartId, partNamed, PARTS } from "../../domain/settings/parts.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Viewer } from "../checkpoints/review/viewer.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { DebugLog } from "../pipeline/debug-log.ts";
import { GuardLog } from "../pipeline/guard-log.ts";
import { describeFault } from "../pipeline/policy.ts";
import { allowLastRefused, type YesNeeds } from "../pipeline/users-yes.ts";
import type { Fault } from "../ports/fault.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import type { CommandHost } from "./command-host.ts";

export type SessionNeeds = DebugLog | Freshness | Gates | GuardLog | LoopBreaker | Rtk | Rules | Viewer | YesNeeds;
type Replying = Effect.fn.Return<Reply, Fault, SessionNeeds>;

const overview = Effect.fnUntraced(function* (host: CommandHost): Replying {
  const settings = yield* Settings;
  const summaries: Record<PartId, Effect.Effect<string | ReadonlyArray<string>, Fault, SessionNeeds>> = {
    gates: Gates.use((gates) => gates.summary),
    rules: Rules.use((rules) => rules.summary),
    rtk: Rtk.use((rtk) => rtk.summary),
    freshness: Freshness.useSync((freshness) => freshness.summary()),
    checkpoints: Viewer.use((viewer) => viewer.summary(host.conversation())),
    loop: LoopBreaker.useSync((loop) => loop.summary()),
  };
  const rows = [`pi-belay in ${(yield* Project).root}`];
  const details: Array<string> = [];
  for (const part of PARTS) {
    const summary = yield* Effect.catchCause(summaries[part], (cause) =>
      Effect.succeed(`failed: ${describeFault(cause)}`),
    );
    const [first = "", ...more] = [summary].flat();
    rows.push(`  ${part.padEnd(13)}${(settings.isOn(part) ? "on" : "off").padEnd(5)}${first}`.trimEnd());
    details.push(...more);
  }
  details.push(...settings.problems.map((problem) => `Settings: ${describeProblem(problem)}`));
  return report(rows, "", details, `Debug log: ${(yield* DebugLog).file ?? "off (set PI_BELAY_DEBUG=1)"}`);
});

const guard = Effect.fnUntraced(function* ({ operands }: Given, host: CommandHost): Replying {
  if (operands.length === 0) return yield* overview(host);
  const [settings, isOn] = [yield* Settings, operands.includes("on")];
  const isAll = operands.length === 1 || operands.includes("all");
  const parts = PARTS.filter((part) => isAll || operands.map(partNamed).includes(part));
  for (const part of parts) {
    if (part === "rtk") yield* (yield* Rtk).setOn(isOn);
    else settings.setOn(part, isOn);
  }
  return report(`${parts.join(", ")}: ${isOn ? "on" : "off"} for this session.`);
});

const allow = Effect.fnUntraced(function* ({ flags }: Given, host: CommandHost): Replying {
  const checkpoints = yield* Checkpoints;
  // An edit of a descriptor opens the last run's checkpoint again.
  const close = Effect.suspend(() => (host.isBusy?.() === true ? Effect.void : Effect.ignore(checkpoints.endRun)));
  return report(yield* Effect.ensuring(allowLastRefused(flags.has("always")), close));
});

const rules = Effect.fnUntraced(function* ({ operands: [choice] }: Given): Replying {
  const [service, { commands }] = [yield* Rules, yield* Project];
  if (choice !== undefined) return { ...report(choice === "reload" ? yield* service.reload : []), panel: [] };
  return { ...report(), panel: report(yield* service.report, "", `${commands.rules} hide closes this.`).lines };
});

const rtk = Effect.fnUntraced(function* ({ operands: [choice] }: Given, host: CommandHost): Replying {
  const service = yield* Rtk;
  if (choice !== undefined) yield* service.setOn(choice === "on");
  return report(yield* service.report(host.tools?.() ?? []));
});

export const SESSION_VERBS: Readonly<
  Record<
    "guard" | "log" | "contracts" | "allow" | "rules" | "context" | "rtk",
    (given: Given, host: CommandHost) => Effect.Effect<Reply, Fault, SessionNeeds>
  >
> = {
  guard,
  log: () => GuardLog.use((log) => Effect.map(log.entries, (entries) => report(logLines(entries)))),
  contracts: ({ operands }) => Gates.use((gates) => Effect.map(gates.report(operands.join(" ") || undefined), report)),
  allow,
  rules,
  context: () => Rules.use(({ contextReport }) => Effect.map(contextReport, report)),
  rtk,
};
