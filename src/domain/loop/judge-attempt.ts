// What one call that ran adds to the agent's attempts.
import type { Action, ContentChange, NumberedCall, ToolResult } from "../call/tool-call.ts";
import { isWithin, type Show } from "../paths/paths.ts";
import {
  afterChanges,
  afterCheck,
  afterFailedEdit,
  afterRead,
  type Attempts,
  type AttemptStep,
  type CausedChange,
} from "./attempts.ts";
import { causesOf, checksEdits, type Failure } from "./intent.ts";
import { withEntries } from "./recent.ts";
import type { InContext } from "./streaks.ts";

interface Ran {
  readonly call: NumberedCall;
  readonly key: string;
  readonly result: ToolResult;
  /** Equal for results that say the same. */
  readonly output: string;
  readonly failure: Failure | undefined;
  readonly changed: ReadonlyArray<ContentChange>;
}

/** A script that toggles a file is doing one thing, so only what it leaves is judged, with its own result. */
function withinScript(attempts: Attempts, changes: ReadonlyArray<CausedChange>): Attempts {
  const net = changes.map((change): [string, CausedChange] => {
    const { before } = attempts.inScript.get(change.path) ?? change;
    return [change.path, { ...change, before }];
  });
  return { ...attempts, inScript: withEntries(attempts.inScript, net) };
}

function afterCommand(attempts: Attempts, ran: Ran, root: string, inContext: InContext): AttemptStep {
  const { call, key, result, changed } = ran;
  if (call.action._tag !== "Shell") return { attempts, notices: [] };
  const { named, writes } = call.action.script;
  const written = new Set(writes.map(({ path }) => path));
  // Output that goes to a file is output too.
  const output = changed.some(({ path }) => written.has(path)) ? `new at ${call.number}` : ran.output;
  const failure = ran.failure !== undefined && checksEdits(call, result.text) ? ran.failure : undefined;
  const dependsOn = (path: string): boolean => isWithin(root, path) || named.includes(path);
  return afterCheck(attempts, { key, call: call.number, output, failure, dependsOn }, inContext);
}

/** Of a patch with several steps we cannot tell which one failed. */
function editedFile(action: Action): string | undefined {
  const [step, ...others] = action._tag === "Patch" ? action.steps : [action];
  return step?._tag === "Edit" && others.length === 0 ? step.path : undefined;
}

/** `toRead` is a file that a notice tells the model to read. */
export function judgeAttempt(
  attempts: Attempts,
  ran: Ran,
  { root, show }: { readonly root: string; readonly show: Show },
  inContext: InContext,
): AttemptStep & { readonly toRead?: string } {
  const { call, result, changed } = ran;
  const { action, number } = call;

  const causeOf = causesOf(call);
  const changes = changed.map((change) => ({ ...change, cause: causeOf(change.path) }));
  if (call.parentId !== undefined) return { attempts: withinScript(attempts, changes), notices: [] };
  if (action._tag === "Script") {
    return afterChanges({ ...attempts, inScript: new Map() }, [...attempts.inScript.values()], number, show);
  }
  if (action._tag === "Read" && !result.isError) return { attempts: afterRead(attempts, action.path), notices: [] };
  const missed = result.isError ? editedFile(action) : undefined;
  if (missed !== undefined) {
    const step = afterFailedEdit(attempts, missed, show);
    return step.notices.length > 0 ? { ...step, toRead: missed } : step;
  }
  const checked = afterCommand(attempts, ran, root, inContext);
  const step = afterChanges(checked.attempts, changes, number, show);
  return { ...step, notices: [...checked.notices, ...step.notices] };
}
