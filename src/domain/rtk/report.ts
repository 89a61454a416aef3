// What the user is told of rtk.
import type { Config, ShellAdapter } from "../settings/schema.ts";
import { oneLine } from "../text/text.ts";
import type { Tally } from "./breaker.ts";
import { type Availability, type Unavailable, whyUnavailable } from "./version.ts";
import type { CommandNames } from "../host/command-names.ts";

export interface RtkState {
  readonly config: Config["rtk"];
  readonly switchedOn: boolean;
  /** By `RTK_DISABLED=1`. */
  readonly disabled: boolean;
  /** `undefined` until rtk has been asked. */
  readonly availability: Availability | undefined;
  readonly tally: Tally;
  readonly commands: CommandNames;
}

/** What makes us look for rtk again. */
const restart = ({ rtk }: CommandNames): string => (rtk === undefined ? "a restart" : `${rtk} on`);

/** Most people have no rtk and never asked for it. */
export function isWorthTelling(availability: Unavailable, { enabled }: Config["rtk"]): boolean {
  return availability._tag !== "Missing" || enabled !== "auto";
}

export function statusOf({ config, switchedOn, disabled, availability, tally }: RtkState): string | undefined {
  if (disabled || !switchedOn) return "RTK off";
  if (availability !== undefined && availability._tag !== "Ready") {
    return isWorthTelling(availability, config) ? "RTK unavailable" : undefined;
  }
  return tally.suspended === undefined ? undefined : "RTK suspended";
}

export function unavailableWarning(availability: Unavailable, commands: CommandNames): string {
  return `rtk: unavailable: ${whyUnavailable(availability)}. Commands run unchanged; ${restart(commands)} checks again.`;
}

export function suspensionWarning(reason: string, commands: CommandNames): string {
  return `rtk: suspended ${oneLine(reason)}. Commands run unchanged; ${restart(commands)} resumes.`;
}

function stateOf({ switchedOn, disabled, availability, tally, commands }: RtkState): string {
  if (disabled) return "off (RTK_DISABLED=1 is set)";
  if (!switchedOn) return `off (${restart(commands)} starts it)`;
  if (availability !== undefined && availability._tag !== "Ready")
    return `unavailable: ${whyUnavailable(availability)}`;
  return tally.suspended === undefined ? "on" : `suspended ${tally.suspended}; ${restart(commands)} resumes`;
}

function versionOf(availability: Availability | undefined): string {
  if (availability === undefined) return "not checked";
  return ("version" in availability && availability.version) || "unknown";
}

function fieldsOf(adapter: ShellAdapter | false): string {
  if (adapter === false) return "never rewritten";
  const { commandField: command, shellField: shell, ttyField: tty, cwdField: cwd } = adapter;
  return Object.entries({ command, shell, tty, cwd })
    .flatMap(([role, field]) => (field === undefined ? [] : [role === "command" ? field : `${role}=${field}`]))
    .join(", ");
}

export function reportOf(state: RtkState, registeredTools: ReadonlyArray<string>): Array<string> {
  const { config, tally } = state;
  const counts = Object.entries(tally.counts).map(([outcome, count]) => `${count} ${outcome}`);
  const adapters = Object.entries(config.tools).map(
    ([tool, adapter]) => `  ${tool}: ${fieldsOf(adapter)}${registeredTools.includes(tool) ? "" : " [not registered]"}`,
  );
  return [
    `rtk: ${stateOf(state)}`,
    `Version: ${versionOf(state.availability)}`,
    adapters.length > 0 ? "Adapters:" : "Adapters: none",
    ...adapters,
    ...(config.exclude.length > 0 ? [`Excluded: ${config.exclude.join(", ")}`] : []),
    `Commands: ${counts.join(", ")}`,
    ...(tally.lastFailure === undefined ? [] : [`Last failure: ${tally.lastFailure}`]),
  ].map(oneLine);
}

/** What follows the part's own `on` or `off` in the overview of all parts. */
export function rtkSummary({ disabled, availability, tally, commands }: RtkState): string {
  if (disabled) return "stopped by RTK_DISABLED=1";
  if (availability?._tag === "Missing") return "not installed";
  if (availability !== undefined && availability._tag !== "Ready")
    return commands.rtk === undefined ? "unavailable" : `unavailable (see ${commands.rtk})`;
  const { rewritten, blocked, failed } = tally.counts;
  return `${tally.suspended === undefined ? "" : "suspended; "}${rewritten} rewritten, ${blocked} blocked, ${failed} failed`;
}
