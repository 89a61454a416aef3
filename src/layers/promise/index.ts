// `pi-belay/promise`. Every name here is kept for good.
export type { Mark } from "../../domain/call/mark.ts";
export type { Description, Lines, PatchStep, Replacement, ToolCall, ToolResult } from "../../domain/call/host-call.ts";
export type { Addition, ContextMessage, Verdict } from "../../domain/call/verdict.ts";
export type { HostOptions } from "../../domain/host/options.ts";
export { createBelay } from "./belay.ts";
export type { ConfigInput, Part } from "./settings.ts";
export type {
  Agent,
  ApplyEdit,
  Belay,
  BelayOptions,
  Confirm,
  Dialogs,
  Question,
  Run,
  UndoOutcome,
  UndoRequest,
  User,
} from "./types.ts";
