// `pi-belay/domain`. Every name here is kept for good.
export { applyExactEdits } from "./exact-edit.ts";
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
} from "./library.ts";
export { isMark, type Mark } from "./mark.ts";
export type { ConfigInput, Part } from "./settings/schema.ts";
export type { ToolCall, ToolResult } from "./tool-call.ts";
export type { UndoRequest } from "./undo/request.ts";
export type { Addition, ContextMessage, Verdict } from "./verdict.ts";
