// `pi-belay/services`. Every name here is kept for good.
export { Belay, type Run } from "./pipeline/belay.ts";
export type { UndoOutcome } from "./checkpoints/checkpoints.ts";
export type { Fault } from "./ports/fault.ts";
export { FileError, Files } from "./ports/files.ts";
export { Subprocess, SubprocessError } from "./ports/subprocess.ts";
export type { Dialogs, Question } from "./ports/user.ts";
export { Undo } from "./checkpoints/undo/undo.ts";
