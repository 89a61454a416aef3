// Messages are written with pi's commands. Another host has others, or only the `belay` command and the settings.
import type { HostOptions } from "./options.ts";

const SWITCH = /\/guard (on|off) ([a-z]+)/g;
/** A word of its own, and so no piece of a path. */
const COMMAND = /(?<=^|[\s"(])\/(undo|redo|checkpoints|gates|rules|rtk on)(?=$|[\s",;)]|\.(?:\s|$))/g;

const WITHOUT_PI: Readonly<Record<string, string>> = {
  undo: "belay undo",
  redo: "belay redo",
  checkpoints: "belay checkpoints",
  gates: "belay check",
  rules: "belay rules",
  "rtk on": "a restart",
};

/** A message of ours for a host that is not pi. */
export function withHostCommands(text: string, commands: HostOptions["commands"] = {}): string {
  const own: Readonly<Record<string, string | undefined>> = commands;
  return text
    .replace(" (see /rtk)", "")
    .replace(SWITCH, (_, state, part) => `belay.${part}.enabled set to ${state === "on"} in .pi/settings.json`)
    .replace(COMMAND, (command, name: string) => own[name] ?? WITHOUT_PI[name] ?? command);
}
