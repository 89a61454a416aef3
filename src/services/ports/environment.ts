import * as Context from "effect/Context";

/** Where and how the agent runs. The three directories are real paths. */
export class Environment extends Context.Service<
  Environment,
  {
    readonly launchDirectory: string;
    readonly home: string;
    /** Holds the user's `settings.json` and `rules`, and our `pi-belay` directory. */
    readonly agentDirectory: string;
    /** As Node names it: `linux`, `darwin`, `win32`. */
    readonly platform: string;
    readonly variables: Readonly<Record<string, string | undefined>>;
    /** Whether the project's own settings may apply. */
    readonly trusted: boolean;
  }
>()("pi-belay/Environment") {}
