import * as Context from "effect/Context";
import type { Problem } from "../domain/problem.ts";
import type { Config, Part, ShellAdapter } from "../domain/settings/schema.ts";

export class Settings extends Context.Service<
  Settings,
  {
    /** As read at the start. A `pi-rtk.json` turns `rtk.enabled: "auto"` into `true`. */
    readonly config: Config;
    /** Every known shell tool, also those that `config.rtk.tools` keeps from being rewritten. */
    readonly shellTools: ReadonlyMap<string, ShellAdapter>;
    readonly problems: ReadonlyArray<Problem>;
    /** The part's `enabled`, or what the user has switched it to since. */
    isOn(part: Part): boolean;
    setOn(part: Part, on: boolean): void;
  }
>()("pi-belay/Settings") {}
