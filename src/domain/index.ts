// `pi-belay/domain`. Every name here is kept for good.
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
export type { ConfigInput, Part } from "./settings/schema.ts";
export type { Description, Lines, PatchStep, Replacement, ToolCall, ToolResult } from "./call/host-call.ts";
export type { HostOptions } from "./host/options.ts";
export type { UndoRequest } from "./checkpoints/undo/request.ts";
export type { Addition, ContextMessage, Verdict } from "./call/verdict.ts";
export type { Outcome as RewriteOutcome } from "./rtk/outcome.ts";
