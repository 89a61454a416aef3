// `pi-belay/services`: the pipeline, undo, and the ports.
import type { User as UserPort } from "./ports/user.ts";

export type { UndoOutcome } from "../domain/checkpoints/undo/request.ts";
export type { Confirm } from "./checkpoints/undo/outcome.ts";
export { Undo } from "./checkpoints/undo/undo.ts";
export type { BrowserScreen, Browsing } from "./checkpoints/review/browse.ts";
export type { CommandHost, OpenBrowser } from "./commands/command-host.ts";
export { Commands } from "./commands/commands.ts";
export type { CheckRequest } from "./gates/tree/inspector.ts";
export type { ConversationHost } from "./hosting/conversation-host.ts";
export { HostEvents, type Restored } from "./hosting/host-events.ts";
export { Review, ReviewError } from "./hosting/review.ts";
export type { Run } from "../domain/call/verdict.ts";
export { Belay, Subagent } from "./pipeline/belay.ts";
export type { ApplyEdit } from "./pipeline/open-call.ts";
export { type GuardedRun, guardRun, guardTool, guardTurn, LoopError, ToolError } from "./pipeline/wrappers.ts";
export type { Fault } from "./ports/fault.ts";
export { type DirectoryEntry, FileError, type FileInfo, type FileKind, Files } from "./ports/files.ts";
export {
  type CommittedChange,
  type CommittedFile,
  Git,
  GitError,
  type GitStates,
  type ListedCommit,
  type ReflogEntry,
  type StagedPath,
} from "./ports/git.ts";
export type { Uncommitted } from "../domain/checkpoints/git/commands.ts";
export type { Checkout, GitRefs, SlotChange, StashEntry } from "../domain/checkpoints/git/state.ts";
export { StoreError } from "./ports/object-store.ts";
export { ParserError } from "./ports/syntax-parser.ts";
export { ScanError } from "./ports/tree-scanner.ts";
export { type Exited, type Invocation, Subprocess, SubprocessError } from "./ports/subprocess.ts";
export type { Dialogs, Question } from "./ports/user.ts";

/** The option `user`: the host's way to the person. */
export type User = UserPort["Service"];
