// `pi-belay/domain`: pure functions, and the types of what a host passes and gets.
export { applyExactEdits } from "./call/exact-edit.ts";
export {
  type Change,
  checkContract,
  type ContractVerdict,
  findLoops,
  type PastCall,
  readRule,
  rewriteOutcome,
  type Rule,
  type Warning,
} from "./public.ts";
export { isMark, type Mark } from "./call/mark.ts";
export { MarkSchema, VerdictSchema } from "./call/schemas.ts";
export type { Part } from "./settings/parts.ts";
export type { ConfigInput } from "./settings/config-input.ts";
export type { Description, Lines, PatchStep, Replacement, ToolCall, ToolResult } from "./call/host-call.ts";
export type { HostOptions } from "./host/options.ts";
export type { UndoRequest } from "./checkpoints/undo/request.ts";
export type { Addition, ContextMessage, Verdict } from "./call/verdict.ts";
export type { RewriteOutcome } from "./rtk/outcome.ts";

// For a host: its commands, its screen and its tools.
export { describeFileTool } from "./call/description.ts";
export { resolveToolPath, type ToolSurroundings } from "./call/tool-path.ts";
export type { Line, Screen, Span, Tone } from "./checkpoints/browser/cells.ts";
export type { Highlight } from "./checkpoints/browser/ink.ts";
export { type Key, NAMED_KEYS } from "./checkpoints/browser/step.ts";
export type { Conversation, LaterPrompt } from "./checkpoints/conversation.ts";
export { PARENT_RUN_VARIABLE, parentRunValue } from "./checkpoints/record/subagents.ts";
export type { CheckpointRecord, FileRecord, HunkRecord, PathNote, UndoPlan } from "./checkpoints/review/records.ts";
export { fitted } from "./checkpoints/undo/report.ts";
export type { ConversationMove } from "./checkpoints/undo/rewind.ts";
export type { Reply } from "./commands/reply.ts";
export { type Completion, SLASH_COMMANDS, type SlashCommand } from "./commands/slash-line.ts";
export type { CheckRecord, ViolationRecord } from "./gates/check-output.ts";
export { SLASH_NAMES } from "./host/command-names.ts";
export { withoutRules } from "./rules/model-text.ts";
export { whyNotJson } from "./settings/json.ts";
export { layOut } from "./text/layout.ts";
export { decodeSaved, encodingOf, oneLine, printable } from "./text/text.ts";
export { messageOf } from "./text/thrown.ts";
