// Works out from a recording what its files held, and who changed them when.
import path from "node:path";
import { replacementsIn } from "../../../src/domain/call/shape.ts";
import { isWithin } from "../../../src/domain/paths/paths.ts";
import { fileOf, type Recorded } from "./recording.ts";

/** `null` is no file. */
export type Contents = Map<string, string | null>;

export interface Story {
  readonly start: Contents;
  /** For each call: what others changed before it, and what it changed. */
  readonly steps: ReadonlyArray<{ readonly others: Contents; readonly own: Contents }>;
  /** The calls whose file could not be worked out. */
  readonly lost: ReadonlySet<Recorded>;
}

const REWRITES =
  /\b(?:fmt|gofmt|lint|format|--fix|--write|run check|sed -i|perl|python3?|mv|cp|rm)\b|\bgit (?:checkout|stash|merge|rebase|pull|reset|restore|cherry-pick)\b|\bcat >/;
const FOOTER = /\n\n\[(?:Showing lines|\d+ more lines)[^\n]*\]$|\n\n\.\.\. \([^\n]*\)$/;

const commandOf = ({ command }: Recorded["input"]): string => (typeof command === "string" ? command : "");
const startOf = ({ input }: Recorded): number => Math.max(1, Number(input.offset ?? 1)) - 1;
const shownBy = ({ text }: Recorded): Array<string> => text.replace(FOOTER, "").split("\n");

function wholeBefore(call: Recorded): string | null | undefined {
  const { tool, input, text, isError, before } = call;
  const isWhole = tool === "read" && !isError && !input.offset && !input.limit && !FOOTER.test(text);
  return isWhole ? text : before;
}

function fits(call: Recorded, content: string | null | undefined): boolean {
  if (call.tool === "write") return content !== undefined;
  if (typeof content !== "string") return false;
  if (call.tool === "edit")
    return replacementsIn(call.input)?.every(({ oldText }) => content.includes(oldText)) === true;
  const lines = content.split("\n").slice(startOf(call));
  return shownBy(call).every((line, index) => line === lines[index]);
}

/** Of a file that was only ever read in part, the other lines are made up. */
function withShown(call: Recorded, content: string): string {
  const [lines, shown, start] = [content.split("\n"), shownBy(call), startOf(call)];
  const length = Math.max(lines.length, start + shown.length + 1);
  return Array.from({ length }, (_, at) => shown[at - start] ?? lines[at] ?? `unknown ${at}`).join("\n");
}

function changedBy({ tool, input }: Recorded, content: string): string {
  if (tool === "write") return String(input.content);
  const edits = input.edits as Array<{ oldText: string; newText: string }>; // `fits` has checked their form.
  return edits.reduce((text, { oldText, newText }) => text.split(oldText).join(newText), content);
}

/** A read of a part saw the file as it is next known in whole, if no prompt and no rewriting command lies between. */
function wholeSoonAfter(calls: Array<Recorded>, at: number): string | null | undefined {
  for (const call of calls.slice(at + 1)) {
    if (call.run !== calls[at].run || REWRITES.test(commandOf(call.input))) break;
    const whole = fileOf(call) === fileOf(calls[at]) ? wholeBefore(call) : undefined;
    if (whole !== undefined) return fits(calls[at], whole) ? whole : undefined;
  }
  return undefined;
}

/** What `mv a b` and `rm a` do, from the project's top. */
function plainMoves({ input }: Recorded): Array<[from: string, to?: string]> {
  return commandOf(input)
    .split(/&&|;|\n/)
    .flatMap((part): Array<[string, string?]> => {
      const [, program, rest = ""] = /^\s*(?:git )?(mv|rm)(?: -\w+)* (.+)/.exec(part) ?? [];
      const paths = rest.match(/[^\s"']+/g)?.map((name) => path.posix.resolve("/project", name)) ?? [];
      return program === "rm" ? paths.map((file) => [file]) : paths.length === 2 ? [[paths[0], paths[1]]] : [];
    });
}

/** `committed` gives the contents that a file had in version control at about that time. */
export function storyOf(calls: Array<Recorded>, committed: (file: string, time: string) => Array<string>): Story {
  const story = {
    start: new Map(),
    steps: calls.map(() => ({ others: new Map(), own: new Map() })),
    lost: new Set<Recorded>(),
  };
  const latest = new Map<string, { content: string | null; at: number }>();

  /** A change goes to a command that could have made it, best one that names the file, and else to someone else. */
  const changesBetween = (from: number, to: number, file: string): Contents => {
    const commands = calls.map(({ input }, at) => (at > from && at < to ? commandOf(input) : ""));
    const able = commands.map((command) => (REWRITES.test(command) ? command : ""));
    const naming = able.findLastIndex((command) => command.includes(path.basename(file)));
    const at = naming >= 0 ? naming : able.findIndex(Boolean);
    const prompt = calls.findIndex(({ run }, index) => index > from && run === calls[to].run);
    return at >= 0 ? story.steps[at].own : story.steps[prompt].others;
  };

  for (const [at, call] of calls.entries()) {
    for (const [from, to] of call.isError ? [] : plainMoves(call)) {
      for (const [file, { content }] of Array.from(latest).filter(([known]) => isWithin(from, known))) {
        const places: Contents = new Map([[file, null]]);
        if (to !== undefined) places.set(to + file.slice(from.length), content);
        for (const [place, text] of places) {
          story.steps[at].own.set(place, text);
          latest.set(place, { content: text, at });
        }
      }
    }
    const file = fileOf(call);
    if (file === undefined || call.isError) continue;
    const last = latest.get(file);
    let content = wholeBefore(call);
    if (content === undefined && call.tool === "read") content = wholeSoonAfter(calls, at);
    if (content === undefined && fits(call, last?.content)) content = last?.content;
    if (content === undefined && call.tool === "write") content = committed(file, call.time)[0] ?? null;
    if (content === undefined) {
      const next = calls.slice(at).find((other) => fileOf(other) === file && wholeBefore(other) !== undefined);
      content = [next && wholeBefore(next), ...committed(file, call.time)].find((guess) => fits(call, guess));
    }
    if (content === undefined && call.tool === "read") content = withShown(call, last?.content ?? "");
    if (content === undefined || (call.tool === "edit" && !fits(call, content))) {
      story.lost.add(call);
      continue;
    }
    if (last === undefined) story.start.set(file, content);
    else if (last.content !== content) changesBetween(last.at, at, file).set(file, content);
    if (call.tool !== "read") story.steps[at].own.set(file, (content = changedBy(call, content ?? "")));
    latest.set(file, { content, at });
  }
  return story;
}
