// What the user of a host types, for the messages that name a command.
import type { HostOptions } from "./options.ts";

export interface CommandNames {
  readonly undo: string;
  readonly redo: string;
  readonly checkpoints: string;
  /** Lists the checkpoints of every conversation. */
  readonly allCheckpoints: string;
  /** Lists the problems in descriptors. */
  readonly gates: string;
  readonly init: string;
  /** Lets a refused change through. The `belay` command cannot, since it does not know of the refusal. */
  readonly allow: string | undefined;
  readonly rules: string;
  readonly rtk: string | undefined;
  /** Switches a part on or off: a command, or else the setting. */
  switchPart(this: void, part: string, state: "on" | "off"): string;
}

/** Where the host has no command of its own, messages name the `belay` command or a setting. */
export function commandNames(own: HostOptions["commands"] = {}): CommandNames {
  return {
    undo: own.undo ?? "belay undo",
    redo: own.redo ?? "belay redo",
    checkpoints: own.checkpoints ?? "belay checkpoints",
    allCheckpoints: own.checkpoints === undefined ? "belay checkpoints" : `${own.checkpoints} --all`,
    gates: own.gates ?? "belay check",
    init: `${own.gates ?? "belay"} init`,
    allow: own.gates && `${own.gates} allow`,
    rules: own.rules ?? "belay rules",
    rtk: own.rtk,
    switchPart: (part, state) =>
      own.guard === undefined
        ? `belay.${part}.enabled set to ${state === "on"} in .pi/settings.json`
        : `${own.guard} ${state} ${part}`,
  };
}

/** The names of a host that offers every command after a slash, as pi does. */
export const SLASH_NAMES: Required<NonNullable<HostOptions["commands"]>> = {
  undo: "/undo",
  redo: "/redo",
  checkpoints: "/checkpoints",
  guard: "/guard",
  gates: "/gates",
  rules: "/rules",
  rtk: "/rtk",
};
