// What a host tells of a call. `/promise` exports these types, so this file imports nothing.

/** A call as the model wrote it. Tools go by pi's names and fields: `read`, `write`, `edit`, `bash` and so on. */
export interface ToolCall {
  /** Unique among the calls that are under way. */
  readonly id: string;
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  /** The call of the script that made this call. The model does not see a nested result. */
  readonly parentId?: string | undefined;
  /** The tool declares that it changes nothing, as with MCP's `readOnlyHint`. */
  readonly isReadOnly?: boolean | undefined;
}

export interface ToolResult {
  /** All the text that the tool gave. */
  readonly text: string;
  readonly isError: boolean;
}
