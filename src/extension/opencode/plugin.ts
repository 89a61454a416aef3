// The plugin for opencode. The library runs in a child, on Node: its watcher and threads are proven there, not on Bun.
import { isMainThread } from "node:worker_threads";
import type { StepAnswer, KeptPast, HostStep } from "../child/protocol.ts";
import { COMMANDS, fingerprint, GuardClient, type RequestIO } from "../child/client.ts";
import type {
  OpencodeConfig,
  Hooks,
  OpencodeMessage,
  Output,
  MessagePart,
  PluginInput,
  OpencodeSession,
} from "./api.ts";
import { type Child, pipesTo } from "./pipes.ts";

function afterOf(id: string, { output, content = [], isError, attachments = [], metadata = {} }: Output): HostStep {
  const { lineStart: first, lineEnd: last } = metadata.display ?? {};
  const pictures = [...attachments.map(({ url }) => url), ...content.flatMap(({ data }) => data ?? [])];
  const result = {
    text: output ?? content.flatMap(({ text }) => text ?? []).join("\n"),
    isError: isError === true || (metadata.exit !== undefined && metadata.exit !== 0),
    lines: first === undefined || last === undefined ? undefined : { first, count: last - first + 1 },
    images: pictures.map(fingerprint),
  };
  return { step: "after", id, result };
}

function pastOf(messages: ReadonlyArray<OpencodeMessage>): KeptPast {
  const kept = messages.flatMap(({ parts }) =>
    parts.flatMap((part) => (part.state ?? part).metadata?.belay?.keep ?? []),
  );
  const answeredAt = messages.findLast(({ info }) => info.role === "assistant")?.info.time.created ?? 0;
  return { kept: [...new Set(kept)], answeredAt };
}

/** opencode stores nothing of what is added here, so each note is put behind its message anew. */
function addNotes(messages: Array<OpencodeMessage>, notes: ReadonlyMap<string, string>): void {
  for (const [after, text] of notes) {
    const index = messages.findIndex(({ info }) => info.id === after);
    const behind = messages[index]?.info;
    if (behind === undefined) continue;
    const info = { ...behind, id: `${after}-note`, role: "user" };
    messages.splice(index + 1, 0, { info, parts: [{ type: "text", id: info.id, sessionID: info.sessionID, text }] });
  }
}

const GUARDED = Symbol.for("pi-belay/guarded");

/** `argv` starts the child. */
export function plugin(input: PluginInput, argv: ReadonlyArray<string>): Partial<Hooks> {
  // opencode also loads the plugins of the directories above, and gives all the same input. Two guards would each take
  // the other for a second agent, and undo nothing.
  if (GUARDED in input) return {};
  Reflect.set(input, GUARDED, true);
  const { client, directory: root } = input;
  const guard = new GuardClient<Child>("opencode");
  const side: RequestIO<Child> = {
    ...pipesTo(argv),
    warn: (message) => {
      // Under opencode's screen we run in a thread, and a line would spoil the picture.
      if (isMainThread) process.stderr.write(`${message}\n`);
      client.tui.showToast({ body: { message, variant: "warning", duration: 15_000 } }).catch(() => {});
    },
  };
  let config: OpencodeConfig = {};
  /** Each session with those that it works for, up to the main one. */
  const lineages = new Map<string, Promise<ReadonlyArray<OpencodeSession>>>();
  const sections = new Map<string, string | undefined>();
  const notes = new Map<string, string>();
  const running = new Set<string>();
  /** A call that threw has no place for a mark or an addition. */
  const thrown = new Map<string, Promise<StepAnswer>>();
  const keyOf = ({ sessionID, callID }: Pick<MessagePart, "sessionID" | "callID">): string => `${sessionID} ${callID}`;
  let isReporting = false;

  const lookUp = async (id: string): Promise<ReadonlyArray<OpencodeSession>> => {
    const { data = { id } } = await client.session.get({ path: { id } }).catch(() => ({ data: undefined }));
    return [data, ...(data.parentID === undefined ? [] : await lineageOf(data.parentID))];
  };
  const lineageOf = (id: string): Promise<ReadonlyArray<OpencodeSession>> => {
    const lineage = lineages.get(id) ?? lookUp(id);
    lineages.set(id, lineage);
    return lineage;
  };
  const ask = async (id: string, step: HostStep): Promise<StepAnswer> => {
    const conversation = (await lineageOf(id)).at(-1)?.id ?? id;
    return guard.ask(side, { conversation, root, agent: conversation === id ? undefined : id }, step);
  };

  /** The event of a failure and the next request come in either order. */
  const noteFailure = (part: MessagePart): void => {
    const { sessionID, callID: id = "", state } = part;
    if (state?.status !== "error" || !running.delete(keyOf(part))) return;
    thrown.set(keyOf(part), ask(sessionID, { step: "after", id, result: { text: state.error ?? "", isError: true } }));
  };

  const markOf = async (part: MessagePart): Promise<string | undefined> => {
    const { state } = part;
    if (state?.status !== "error") return state?.time?.compacted ? undefined : state?.metadata?.belay?.mark;
    noteFailure(part);
    const { text, mark } = (await thrown.get(keyOf(part))) ?? {};
    if (text !== undefined) state.error = `${state.error}\n\n${text}`;
    return mark;
  };

  return {
    config: async (given) => {
      config = given;
      for (const { name, description } of COMMANDS) (given.command ??= {})[name] = { template: name, description };
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "message.part.updated" && properties.part !== undefined) noteFailure(properties.part);
      if (type === "session.idle" && properties.sessionID !== undefined)
        await ask(properties.sessionID, { step: "end" });
    },

    dispose: () => {
      Reflect.deleteProperty(input, GUARDED);
      return guard.close(side);
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      if (isReporting) return;
      const typed = parts.filter(({ type, synthetic }) => type === "text" && synthetic !== true);
      const { text, keep } = await ask(sessionID, { step: "begin", prompt: typed.map((part) => part.text).join("\n") });
      sections.set(sessionID, text);
      for (const part of typed) part.metadata = { ...part.metadata, belay: { keep } };
    },

    "experimental.chat.system.transform": async ({ sessionID = "" }, { system }) => {
      const text = sections.get(sessionID);
      if (text !== undefined) system.push(text);
    },

    "experimental.chat.messages.transform": async (_, { messages }) => {
      const last = messages.at(-1)?.info;
      if (last === undefined) return;
      const { sessionID: id } = last;
      const marks = await Promise.all(messages.flatMap(({ parts }) => parts.map(markOf)));
      const turn = { step: "turn", marks: marks.filter((mark) => mark !== undefined), past: pastOf(messages) } as const;
      const { isLooping, note } = await ask(id, turn);
      if (note !== undefined) notes.set(last.id, note);
      addNotes(messages, notes);
      // The abort waits for this hook.
      if (isLooping) client.session.abort({ path: { id } }).catch(() => {});
    },

    "tool.execute.before": async (event, { args }) => {
      const { tool, sessionID, callID: id } = event;
      const holders = [config, ...Object.values(config.agent ?? {}), ...(await lineageOf(sessionID))];
      const permissions = holders.map((holder) => holder?.permission);
      const answer = await ask(sessionID, { step: "before", call: { id, tool, input: args }, permissions });
      if (answer.refusal !== undefined) {
        thrown.set(keyOf(event), Promise.resolve(answer));
        throw new Error(answer.refusal);
      }
      running.add(keyOf(event));
      Object.assign(args, answer.replace);
    },

    "tool.execute.after": async (event, output = {}) => {
      running.delete(keyOf(event));
      const { text, mark, keep } = await ask(event.sessionID, afterOf(event.callID, output));
      output.metadata = { ...output.metadata, belay: { mark, keep } };
      if (text === undefined) return;
      if (output.output === undefined) output.content?.push({ type: "text", text });
      else output.output += `\n\n${text}`;
    },

    "command.execute.before": async ({ command: name, sessionID: id, arguments: typed }) => {
      if (!COMMANDS.some((command) => command.name === name)) return;
      const { data: messages = [] } = await client.session.messages({ path: { id } });
      const { text = "", note, keep } = await ask(id, { step: "command", name, text: typed, past: pastOf(messages) });
      const { agent, model } = messages.findLast(({ info }) => info.role === "user")?.info ?? {};
      const parts = [
        { type: "text", text, ignored: true, metadata: { belay: { keep } } },
        ...(note === undefined ? [] : [{ type: "text", text: note, synthetic: true }]),
      ];
      isReporting = true;
      await client.session
        .prompt({ path: { id }, body: { noReply: true, agent, model, parts } })
        .finally(() => (isReporting = false));
      if (isMainThread) process.stderr.write(`${text}\n`);
      // opencode has no other way to keep a command from the model.
      throw new Error(`/${name} has run, and needs nothing from the model.`);
    },
  };
}
