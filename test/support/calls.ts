/** A tool call of the scripted model. */
export interface ScriptedCall {
  readonly tool: string;
  readonly input: Record<string, unknown>;
}

export const call = (tool: string, input: Record<string, unknown>): ScriptedCall => ({ tool, input });
export const read = (path: string, range: { offset?: number; limit?: number } = {}) => call("read", { path, ...range });
export const write = (path: string, content: string) => call("write", { path, content });
export const edit = (path: string, oldText: string, newText: string) =>
  call("edit", { path, edits: [{ oldText, newText }] });
export const bash = (command: string) => call("bash", { command });
export const script = (code: string) => call("codemode", { code });

/** One call, one message of several calls, or something that the user does between two messages. */
export type Step = ScriptedCall | ReadonlyArray<ScriptedCall> | (() => unknown);

/** A call's result as the model was sent it. */
export interface Outcome {
  readonly isError: boolean;
  readonly text: string;
}

export const numberedLines = (count: number) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
