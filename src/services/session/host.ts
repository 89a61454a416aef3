import * as Context from "effect/Context";
import type { HostOptions } from "../../domain/host/options.ts";

/** What the agent around us has, and what it does by itself. */
export const Host: Context.Reference<HostOptions> = Context.Reference("pi-belay/Host", {
  defaultValue: (): HostOptions => ({}),
});
