// The mod for Claude Code. `belay install claude` copies this file and the client, which must import nothing else.
import type { StepAnswer, HostCall, KeptPast, HostStep } from "../child/protocol.ts";
import { COMMANDS, fingerprint, GuardClient, type RequestIO } from "../child/client.ts";
import type { CallEvent, CallResult, Engine, On } from "./api.ts";

/** Claude Code limits a mod's store. The runs of older conversations are still there for `belay undo`. */
const MOST_CONVERSATIONS = 200;
/** Nobody typed such a prompt, so it carries on the last run. */
const NOTIFICATION = "<task-notification>";

interface State {
  readonly argv: ReadonlyArray<string>;
  readonly guard: GuardClient<string>;
  /** The calls that came as far as the guard, and whether they went on to run. */
  readonly judged: Map<string, boolean>;
  /** Our standing instructions, by the agent that has them. */
  readonly sections: Map<string, string>;
  canAsk: boolean;
  /** Another mod of ours guards this session. Two would each take the other for a second agent, and undo nothing. */
  isSpare?: boolean;
  lastKept?: string;
}

interface Dispatch {
  readonly signal: { readonly aborted: boolean };
}

function sideOf($: Engine, { argv }: State, { signal }: Dispatch): RequestIO<string> {
  return {
    open: async () => (await $.process.open({ argv })).token,
    send: (token, text) => $.process.send({ token, text }),
    read: async (token) => {
      const piece = await $.process.read({ token });
      return "exit" in piece ? { ended: piece.exit.signal ?? `exit code ${piece.exit.code}` } : piece;
    },
    close: (token) => $.process.close({ token }),
    warn: (text) => $.ui.log(text),
    status: (text) => $.ui.status(text),
    choose: (question, options) => $.ui.ask(question, options),
    isCancelled: () => signal.aborted,
  };
}

async function ask(
  $: Engine,
  state: State,
  dispatch: Dispatch,
  agent: string | undefined,
  step: HostStep,
): Promise<StepAnswer> {
  if (state.isSpare) return {};
  const [conversation, root] = await Promise.all([$.session.id(), $.session.root()]);
  return state.guard.ask(sideOf($, state, dispatch), { conversation, root, agent, canAsk: state.canAsk }, step);
}

async function pastOf($: Engine): Promise<KeptPast> {
  return (await $.store.get(await $.session.id())) ?? { kept: [], answeredAt: 0 };
}

async function store($: Engine, past: KeptPast): Promise<void> {
  try {
    await $.store.set(await $.session.id(), past);
    for (const key of (await $.store.keys()).slice(0, -MOST_CONVERSATIONS)) await $.store.delete(key);
  } catch (error) {
    $.ui.log(`pi-belay: after a restart, only "belay undo" will find this run: ${String(error)}`);
  }
}

async function keep($: Engine, state: State, { keep: id }: StepAnswer): Promise<void> {
  if (id === undefined || id === state.lastKept) return;
  state.lastKept = id;
  const past = await pastOf($);
  await store($, { ...past, kept: [...new Set([...past.kept, id])] });
}

async function tell($: Engine, agentId: string | undefined, text: string | undefined): Promise<void> {
  if (text === undefined) return;
  const message = { type: "user", content: [{ type: "text", text }] } as const;
  await $.session.append(agentId === undefined ? { message } : { message, agentId });
}

/** Gives the standing instructions, unless the agent has them already. */
async function begin(
  $: Engine,
  state: State,
  dispatch: Dispatch,
  agent: string | undefined,
  prompt: string,
): Promise<string | undefined> {
  const { text } = await ask($, state, dispatch, agent, { step: "begin", prompt });
  const holder = agent ?? (await $.session.id());
  if (text === undefined || text === state.sections.get(holder)) return undefined;
  state.sections.set(holder, text);
  return text;
}

function callOf(event: CallEvent): HostCall {
  const { tool, tool_use_id: id, agentId: _, ...input } = event;
  return { id, tool, input };
}

function afterOf(id: string, { text, deny, isError, result }: CallResult): HostStep {
  const { startLine: first, numLines: count } = result?.file ?? {};
  const record = JSON.stringify(result ?? "");
  const images = record.includes('"type":"image"') ? [fingerprint(record)] : [];
  const lines = first === undefined ? undefined : { first, count };
  return {
    step: "after",
    id,
    result: { text: text ?? deny ?? "", isError: isError === true || deny !== undefined, lines, images },
  };
}

function withContext<Result extends { readonly context?: ReadonlyArray<string> }>(
  result: Result,
  { text }: StepAnswer,
): Result {
  return text === undefined || "deny" in result ? result : { ...result, context: [...(result.context ?? []), text] };
}

/** `argv` starts the child. `name` is the mod's own. */
export function registerMod(on: On, name: string, argv: ReadonlyArray<string>): void {
  const state: State = {
    argv,
    guard: new GuardClient("claude"),
    judged: new Map(),
    sections: new Map(),
    canAsk: false,
  };

  on("session.start", async ($, event, next) => {
    state.canAsk = event.isInteractive;
    // The project's settings look for this variable. In a worktree or a subdirectory, those of the top apply too.
    const session = await $.session.id();
    const [guarded, by] = (await $.env.get("PI_BELAY_MOD"))?.split(" ") ?? [];
    state.isSpare = guarded === session && by !== name;
    if (state.isSpare) return next(event);
    await $.env.set("PI_BELAY_MOD", `${session} ${name}`);
    for (const command of COMMANDS) await $.command.register(command);
    return next(event);
  });

  // The main agent's first request waits for this event, but not for `turn.start`.
  on("classic.UserPromptSubmit", async ($, event, next) => {
    const result = await next(event);
    if (result.block !== undefined || event.prompt.startsWith(NOTIFICATION)) return result;
    const sections = await begin($, state, next, undefined, event.prompt);
    const { note } = await ask($, state, next, undefined, { step: "turn", past: await pastOf($) });
    const added = [sections, note].filter((text) => text !== undefined);
    return { ...result, additionalContext: [...(result.additionalContext ?? []), ...added] };
  });

  on("turn.start", async ($, event, next) => {
    const { agentId, text } = event;
    if (agentId !== undefined) await tell($, agentId, await begin($, state, next, agentId, text));
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    if (event.agentId !== undefined) state.sections.delete(event.agentId);
    await ask($, state, next, event.agentId, { step: "end" });
    const { kept } = await pastOf($);
    if (event.agentId === undefined && kept.length > 0) await store($, { kept, answeredAt: Date.now() });
    return next(event);
  });

  // This comes after the question of permission, so what the user edits while that is open is not the call's work.
  on("tool.run", async ($, event, next) => {
    const before = { step: "before", call: callOf(event), directory: await $.session.cwd() } as const;
    const answer = await ask($, state, next, event.agentId, before);
    state.judged.set(event.tool_use_id, answer.refusal === undefined);
    if (answer.refusal !== undefined) return { deny: answer.refusal };
    await keep($, state, answer);
    return next(event);
  }).catch((_, event, next) => (next.called === true ? next(event) : { deny: "pi-belay could not check this call." }));

  // This ends after the project's own hooks, so what its formatter changes is the call's work.
  on("tool.call", async ($, event, next) => {
    const result = await next(event);
    const hasRun = state.judged.get(event.tool_use_id);
    state.judged.delete(event.tool_use_id);
    if (hasRun === false) return result;
    const step = hasRun ? afterOf(event.tool_use_id, result) : ({ step: "skip", call: callOf(event) } as const);
    return withContext(result, await ask($, state, next, event.agentId, step));
  });

  // A file that the prompt names with an @ is read without a call.
  on("prompt.mention", async ($, event, next) => {
    const result = await next(event);
    if (result.type !== "file") return result;
    const { path, offset, limit, agentId } = event;
    const call = { id: `@${path}`, tool: "Read", input: { file_path: path, offset, limit } };
    await ask($, state, next, agentId, { step: "before", call });
    return withContext(result, await ask($, state, next, agentId, afterOf(call.id, {})));
  });

  on("classic.PostToolBatch", async ($, event, next) => {
    const { isLooping, note } = await ask($, state, next, event.agent_id, { step: "turn" });
    await tell($, event.agent_id, note);
    const result = await next(event);
    return isLooping ? { ...result, preventContinuation: true, stopReason: "pi-belay has ended a loop." } : result;
  });

  on("classic.PostCompact", async ($, event, next) => {
    const { note } = await ask($, state, next, event.agent_id, { step: "turn", marks: [] });
    await tell($, event.agent_id, note);
    await tell($, event.agent_id, state.sections.get(event.agent_id ?? (await $.session.id())));
    return next(event);
  });

  on("classic.Stop", async ($, event, next) => {
    const result = await next(event);
    if (event.stop_hook_active || result.block !== undefined) return result;
    const { text } = await ask($, state, next, undefined, { step: "remind" });
    return text === undefined ? result : { ...result, block: text };
  });

  on("command.run", async ($, event, next) => {
    if (state.isSpare || !COMMANDS.some((command) => command.name === event.command)) return next(event);
    const step = { step: "command", name: event.command, text: event.args, past: await pastOf($) } as const;
    const answer = await ask($, state, next, undefined, step);
    await keep($, state, answer);
    const { text = "", note } = answer;
    return { text, isTextDisplayOnly: true, context: note === undefined ? [] : [note] };
  });
}
