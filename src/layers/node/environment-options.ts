// `/promise` takes these options too, so this file imports nothing.

export interface EnvironmentOptions {
  /** Where the agent works. Default: the process's working directory. */
  readonly directory?: string | undefined;
  /** Holds the user's settings and rules, and the checkpoint stores. Default: `PI_CODING_AGENT_DIR` or `~/.pi/agent`. */
  readonly agentDirectory?: string | undefined;
  /** Default: the user's home directory. */
  readonly home?: string | undefined;
  /** Default: the process's own. */
  readonly variables?: Readonly<Record<string, string | undefined>> | undefined;
  /** Whether the project's `.pi/settings.json` applies beyond its gate settings. Default: true. */
  readonly trusted?: boolean | undefined;
}
