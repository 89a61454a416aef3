// Reads a session file of pi or of Claude Code as calls of pi's tools, in a project at /project.
import fs from "node:fs";
import path from "node:path";
import { describeClaudeCall } from "../../../src/extension/claude/dialect.ts";
import { bash, call, edit, type Outcome, read, type ScriptedCall, write } from "../../support/calls.ts";

export interface Recorded extends ScriptedCall, Outcome {
  /** Calls of one message and of one run share these. */
  readonly message: string;
  readonly run: number;
  /** Its line in the recording, and the first line that compaction has left in the context. */
  readonly line: number;
  readonly keptFrom: number;
  readonly time: string;
  readonly isReadOnly: boolean;
  /** What its file held before it, where the recording has all of that; `null` is no file. */
  readonly before?: string | null;
}

interface Block {
  readonly type: string;
  readonly id: string;
  readonly name: string;
  readonly text?: string;
  readonly input?: Record<string, string>;
  readonly arguments?: Record<string, string>;
  readonly tool_use_id?: string;
  readonly is_error?: boolean;
  readonly content?: string | Array<Block>;
}

interface Entry {
  readonly type: string;
  readonly subtype?: string;
  readonly firstKeptEntryIndex?: number;
  readonly timestamp: string;
  readonly isMeta?: boolean;
  readonly isSidechain?: boolean;
  readonly isCompactSummary?: boolean;
  readonly message?: Pick<Block, "id" | "content"> & { role: string; toolCallId?: string; isError?: boolean };
  readonly toolUseResult?: {
    readonly type?: string;
    readonly oldString?: string;
    readonly newString?: string;
    readonly originalFile?: string | null;
    readonly file?: { content?: string; startLine: number; numLines: number; totalLines: number };
  };
}

/** The tool never ran: the user said no, or Claude Code's own check of reads did. */
const NOT_RUN = /^The user doesn't want to|^\[Request interrupted|^<tool_use_error>(?:File has (?:not )?been|Sibling)/;

const textOf = (content: Block["content"] = ""): string =>
  typeof content === "string" ? content : content.map(({ text = "" }) => text).join("");

function asPi({ name, ...block }: Block, details: Entry["toolUseResult"]): ScriptedCall & Partial<Recorded> {
  const input = block.input ?? block.arguments ?? {};
  const { file, originalFile, type } = details ?? {};
  switch (name) {
    case "edit":
      return input.oldText === undefined ? call(name, input) : edit(input.path, input.oldText, input.newText);
    case "Bash":
      return bash(input.command);
    case "Grep":
    case "Glob":
      return call(name === "Grep" ? "grep" : "find", input);
    case "Edit": {
      const { oldString = input.old_string, newString = input.new_string } = details ?? {};
      // Claude Code takes the line feed along with text that it removes.
      const takesLineFeed = newString === "" && !oldString.endsWith("\n") && originalFile?.includes(`${oldString}\n`);
      return {
        ...edit(input.file_path, takesLineFeed ? `${oldString}\n` : oldString, newString),
        before: originalFile,
      };
    }
    case "Write":
      return { ...write(input.file_path, input.content), before: type === "create" ? null : originalFile };
    case "Read":
      if (file?.content === undefined) return call("read", { ...input, path: input.file_path });
      if (file.numLines === file.totalLines)
        return { ...read(input.file_path), text: file.content, before: file.content };
      return { ...read(input.file_path, { offset: file.startLine, limit: file.numLines }), text: file.content };
    default:
      return { ...call(name, input), isReadOnly: describeClaudeCall(name, input)._tag === "Nothing" };
  }
}

export function recordedCalls(file: string): Array<Recorded> {
  const raw = fs.readFileSync(file, "utf8");
  const directory = /"cwd":"([^"]+)"/.exec(raw)?.[1] ?? "/project";
  const asked = new Map<string, { block: Block; message: string }>();
  const calls: Array<Recorded> = [];
  let [run, keptFrom] = [0, 0];
  for (const [line, json] of raw.replaceAll(directory, "/project").split("\n").entries()) {
    let entry: Entry;
    try {
      entry = JSON.parse(json);
    } catch {
      continue;
    }
    const { message, timestamp: time } = entry;
    if (entry.type === "compaction" || entry.subtype === "compact_boundary")
      keptFrom = entry.firstKeptEntryIndex ?? line;
    if (message === undefined || entry.isSidechain) continue;
    const answer = (id: string, content: Block["content"], isError = false) => {
      const question = asked.get(id);
      asked.delete(id);
      if (question === undefined || (isError && NOT_RUN.test(textOf(content)))) return;
      const known = { message: question.message, run, line, keptFrom, time, isReadOnly: false, isError };
      calls.push({ ...known, text: textOf(content), ...asPi(question.block, entry.toolUseResult) });
    };
    const blocks = Array.isArray(message.content) ? message.content : [];
    const results = blocks.filter(({ type }) => type === "tool_result");
    for (const block of blocks.filter(({ type }) => type === "tool_use" || type === "toolCall"))
      asked.set(block.id, { block, message: message.id ?? time });
    for (const result of results) answer(result.tool_use_id ?? "", result.content, result.is_error);
    if (message.toolCallId !== undefined) answer(message.toolCallId, message.content, message.isError);
    if (message.role === "user" && results.length === 0 && !entry.isMeta && !entry.isCompactSummary) run++;
  }
  return calls;
}

export const fileOf = ({ tool, input }: ScriptedCall): string | undefined =>
  ["read", "edit", "write"].includes(tool) && typeof input.path === "string"
    ? path.posix.resolve("/project", input.path.replace(/^~\//, "/home/user/"))
    : undefined;
