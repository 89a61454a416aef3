import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ShellScript } from "../domain/shell/script.ts";
import type { Fault } from "./fault.ts";

export class Shell extends Context.Service<
  Shell,
  {
    /** Parses a command that is about to run in `directory`, and looks at the disk where its meaning depends on it. */
    read(command: string, directory: string): Effect.Effect<ShellScript, Fault>;
  }
>()("pi-belay/Shell") {}
