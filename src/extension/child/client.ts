// The host's end of the pipes to `belay serve`. A mod has no Node and no packages, so this file imports only types.
import type { StepAnswer, Caller, FromChild, HostName, HostStep, ToChild } from "./protocol.ts";

export type Piece = { readonly stream: "stdout" | "stderr"; readonly text: string } | { readonly ended: string };

/** What a host lends to one request. Claude Code stops a hook's clock only while that hook's own call is under way. */
export interface RequestIO<Child> {
  open(): Promise<Child>;
  send(child: Child, text: string): Promise<unknown>;
  /** Several may wait at once, and get the pieces in the order in which they asked. */
  read(child: Child): Promise<Piece>;
  close(child: Child): Promise<unknown>;
  warn(text: string): void;
  status?(text: string | undefined): void;
  choose?(question: string, options: ReadonlyArray<string>): Promise<string>;
  /** The user has interrupted this request, whose calls then fail through no fault of the child. */
  isCancelled?(): boolean;
}

export const COMMANDS: ReadonlyArray<{ readonly name: string; readonly description: string }> = [
  { name: "belay-undo", description: "Take back the agent's changes to files, and keep your own" },
  { name: "belay-redo", description: "Reverse the latest undo" },
  { name: "belay-checkpoints", description: "List the runs that changed files, or show one's diff" },
];

/** Tells pictures apart without sending them. */
export function fingerprint(data: string): string {
  let hash = 0;
  for (let index = 0; index < data.length; index++) hash = (Math.imul(hash, 31) + data.charCodeAt(index)) | 0;
  return `${data.length} ${hash}`;
}

const TOO_LATE =
  "pi-belay: that question had run out, and counted as a no. Your answer has changed nothing: ask the agent again.";

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

type ChildReply = Extract<FromChild, { request: number }>;
type FinalReply = Exclude<ChildReply, { question: string }>;

/** One life of the child. */
class Link<Child> {
  readonly child: Promise<Child>;
  /** Why the child is gone; `undefined` while it lives. */
  cause: string | undefined;
  hasAnswered = false;
  #partial = "";
  #stderr = "";
  #lastRead: Promise<unknown> = Promise.resolve();
  readonly #waiting = new Map<number, (reply: ChildReply | undefined) => void>();

  constructor(side: RequestIO<Child>) {
    this.child = side.open();
  }

  /** It rejects if the child is gone, or the request is cancelled. */
  async exchange(side: RequestIO<Child>, message: ToChild): Promise<FinalReply> {
    const { request } = message;
    const send = async (line: ToChild): Promise<unknown> => side.send(await this.child, `${JSON.stringify(line)}\n`);
    let outcome: FinalReply | undefined;
    const replied = new Promise((resolve) =>
      this.#waiting.set(request, (reply) => {
        if (reply === undefined || !("question" in reply)) return resolve((outcome ??= reply));
        // The child may stop waiting for the choice, so the reading goes on. A mod cannot take its dialog back.
        const chosen = side.choose?.(reply.question, reply.options).catch(() => null) ?? Promise.resolve(null);
        const isLate = (choice: string | null): boolean => choice !== null && !this.#waiting.has(request);
        chosen.then((choice) => (isLate(choice) ? side.warn(TOO_LATE) : send({ request, choice }))).catch(() => {});
      }),
    );
    try {
      await send(message);
      const child = await this.child;
      while (outcome === undefined && this.cause === undefined) await Promise.race([this.#read(side, child), replied]);
    } catch (error) {
      if (side.isCancelled?.() === true) throw error;
      this.#end(messageOf(error));
    } finally {
      this.#waiting.delete(request);
    }
    if (outcome === undefined) throw new Error(this.cause);
    this.hasAnswered = true;
    return outcome;
  }

  #read(side: RequestIO<Child>, child: Child): Promise<void> {
    const taken = Promise.allSettled([side.read(child), this.#lastRead]).then(([piece]) => {
      if (piece.status === "rejected") throw piece.reason;
      this.#take(side, piece.value);
    });
    this.#lastRead = taken;
    return taken;
  }

  #take(side: RequestIO<Child>, piece: Piece): void {
    if ("ended" in piece) return this.#end(piece.ended);
    if (piece.stream === "stderr") return void (this.#stderr = (this.#stderr + piece.text).slice(-4000));
    const lines = (this.#partial + piece.text).split("\n");
    this.#partial = lines.pop() ?? "";
    // Whatever the user has Node preload may print too.
    for (const line of lines.filter((one) => /^\{"(?:request|warning|status)"/.test(one))) {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- our own child has written it
      const message = JSON.parse(line) as FromChild;
      if ("warning" in message) side.warn(message.warning);
      else if ("status" in message) side.status?.(message.status ?? undefined);
      else this.#waiting.get(message.request)?.(message);
    }
  }

  #end(how: string): void {
    // Node indents the source and the stack around an error's own line.
    const said = /^(?=\S).*(?:error\b.*|belay): .*$/im.exec(this.#stderr)?.[0].slice(0, 300);
    this.cause ??= said === undefined ? how : `${how}: ${said}`;
    for (const wake of this.#waiting.values()) wake(undefined);
  }
}

/** Asks the child, which it starts, and starts again when it has died. No failure goes untold. */
export class GuardClient<Child> {
  readonly #host: HostName;
  #link: Link<Child> | undefined;
  #requests = 0;
  /** Where nobody watches the screen, only the model can pass on that the child had died. */
  #untold: string | undefined;

  constructor(host: HostName) {
    this.#host = host;
  }

  /** It never rejects. Without a guard, a call is refused. */
  async ask(side: RequestIO<Child>, caller: Caller, step: HostStep): Promise<StepAnswer> {
    const link = (this.#link ??= new Link(side));
    let answer = await this.#try(side, link, caller, step);
    if (typeof answer === "string" && link.hasAnswered && link.cause !== undefined) {
      const death =
        `pi-belay: the guard had died (${answer}), and is started again. ` +
        "What a call changed meanwhile may be in no checkpoint, and files may have to be read again.";
      if (death !== this.#untold) side.warn(death);
      this.#untold = death;
      // An undo that was cut short must not be followed by a second.
      if (step.step === "command") return { text: `/${step.name} may not have run. Look at /belay-checkpoints.` };
      answer = await this.#try(side, (this.#link ??= new Link(side)), caller, step);
    }
    if (typeof answer === "string") return this.#without(side, step, answer);
    if (step.step !== "after" || this.#untold === undefined) return answer;
    const text = [answer.text, `${this.#untold} Tell the user.`].filter(Boolean).join("\n\n");
    this.#untold = undefined;
    return { ...answer, text };
  }

  async close(side: RequestIO<Child>): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    await link?.child.then((child) => side.close(child)).catch(() => {});
  }

  /** Gives the answer, or as a string the cause of a failure. */
  async #try(side: RequestIO<Child>, link: Link<Child>, caller: Caller, step: HostStep): Promise<StepAnswer | string> {
    try {
      const reply = await link.exchange(side, { ...caller, ...step, request: ++this.#requests });
      return "answer" in reply ? reply.answer : reply.failure;
    } catch (error) {
      if (link.cause !== undefined && link === this.#link) void this.close(side);
      return messageOf(error);
    }
  }

  #without(side: RequestIO<Child>, { step }: HostStep, cause: string): StepAnswer {
    if (side.isCancelled?.() === true) return step === "before" ? { refusal: "Interrupted." } : {};
    const text =
      `pi-belay: the guard cannot run (${cause}), so every call is refused. ` +
      `Run "belay install ${this.#host}" again, or "belay uninstall ${this.#host}" to go on without it.`;
    if (step === "begin" || step === "before" || step === "after") side.warn(text);
    if (step === "before") return { refusal: `${text} Stop, and tell the user.` };
    return step === "command" ? { text } : {};
  }
}
