// `pi-belay/services`. Every name here is kept for good.
export { Belay, type Run } from "./belay.ts";
export type { UndoOutcome } from "./checkpoints/checkpoints.ts";
export type { Fault } from "./fault.ts";
export { FileError, Files } from "./ports/files.ts";
export { Subprocess, SubprocessError } from "./ports/subprocess.ts";
export type { Dialogs, Question } from "./ports/user.ts";
export { Undo } from "./undo.ts";
