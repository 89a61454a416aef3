// `pi-belay/promise`: the library for a program that knows no Effect.
export type { Mark } from "../../domain/call/mark.ts";
export type { Description, Lines, PatchStep, Replacement, ToolCall, ToolResult } from "../../domain/call/host-call.ts";
export type { Addition, ContextMessage, Run, Verdict } from "../../domain/call/verdict.ts";
export type { UndoOutcome, UndoRequest } from "../../domain/checkpoints/undo/request.ts";
export type { HostOptions } from "../../domain/host/options.ts";
export type { ConfigInput } from "../../domain/settings/config-input.ts";
export type { Part } from "../../domain/settings/parts.ts";
export { createBelay } from "./belay.ts";
export type { Agent, ApplyEdit, Belay, BelayOptions, Confirm, Dialogs, Question, User } from "./types.ts";
