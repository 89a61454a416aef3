// As much of opencode's interface for plugins as we use. Its package of types is not released with each version.

export interface OpencodeSession {
  readonly id: string;
  readonly parentID?: string;
  readonly permission?: unknown;
}

export interface ToolMetadata {
  /** Ours. */
  belay?: { readonly mark?: string | undefined; readonly keep?: string | undefined };
  /** Of a command; `null` if it was ended. */
  readonly exit?: number | null;
  /** Of a read. */
  readonly display?: { readonly lineStart?: number; readonly lineEnd?: number };
}

export interface MessagePart {
  readonly type: string;
  readonly id: string;
  readonly sessionID: string;
  text?: string;
  readonly synthetic?: boolean;
  readonly ignored?: boolean;
  metadata?: ToolMetadata;
  readonly callID?: string;
  readonly state?: {
    readonly status: string;
    error?: string;
    output?: string;
    readonly metadata?: ToolMetadata;
    /** With `compacted`, the model no longer gets the output. */
    readonly time?: { readonly compacted?: number };
  };
}

export interface OpencodeMessage {
  readonly info: {
    readonly id: string;
    readonly time: { readonly created: number };
    readonly sessionID: string;
    readonly role: string;
    readonly agent?: string;
    readonly model?: unknown;
  };
  readonly parts: Array<MessagePart>;
}

/** A tool of an MCP server gives `content`, and any other an `output`. */
export interface Output {
  output?: string;
  readonly content?: Array<{ readonly type: string; readonly text?: string; readonly data?: string }>;
  readonly isError?: boolean;
  readonly attachments?: ReadonlyArray<{ readonly url: string }>;
  metadata?: ToolMetadata;
}

export interface OpencodeConfig {
  command?: Record<string, { readonly template: string; readonly description: string }>;
  readonly permission?: unknown;
  readonly agent?: Readonly<Record<string, { readonly permission?: unknown } | undefined>>;
}

interface OfSession {
  readonly path: { readonly id: string };
}

export interface PluginInput {
  readonly directory: string;
  readonly client: {
    readonly session: {
      get(request: OfSession): Promise<{ readonly data?: OpencodeSession }>;
      messages(request: OfSession): Promise<{ readonly data?: ReadonlyArray<OpencodeMessage> }>;
      prompt(request: OfSession & { readonly body: object }): Promise<unknown>;
      abort(request: OfSession): Promise<unknown>;
    };
    readonly tui: { showToast(request: { readonly body: object }): Promise<unknown> };
  };
}

interface OfCall {
  readonly tool: string;
  readonly sessionID: string;
  readonly callID: string;
}

export interface Hooks {
  config(config: OpencodeConfig): Promise<void>;
  /** opencode does not wait for this one. */
  event(input: {
    readonly event: {
      readonly type: string;
      readonly properties: { readonly sessionID?: string; readonly part?: MessagePart };
    };
  }): Promise<void>;
  dispose(): Promise<void>;
  "chat.message"(input: { readonly sessionID: string }, output: { readonly parts: Array<MessagePart> }): Promise<void>;
  "experimental.chat.system.transform"(
    input: { readonly sessionID?: string },
    output: { readonly system: Array<string> },
  ): Promise<void>;
  "experimental.chat.messages.transform"(
    input: object,
    output: { readonly messages: Array<OpencodeMessage> },
  ): Promise<void>;
  /** To throw is to refuse the call. */
  "tool.execute.before"(input: OfCall, output: { readonly args: Record<string, unknown> }): Promise<void>;
  /** It does not come after a call that threw. */
  "tool.execute.after"(input: OfCall, output: Output | undefined): Promise<void>;
  "command.execute.before"(input: {
    readonly command: string;
    readonly sessionID: string;
    readonly arguments: string;
  }): Promise<void>;
}
