// Replays recorded sessions through all six parts, in memory, and lists each block and notice: see test/README.md.
// No recorded command is run. Usage: npm exec -- node test/proof/sessions/main.ts [--repository DIRECTORY] SESSION…
import { execFileSync } from "node:child_process";
import path from "node:path";
import { parseArgs } from "node:util";
import * as Effect from "effect/Effect";
import type { Mark } from "../../../src/domain/call/mark.ts";
import { testServices } from "../../../src/layers/testing/test-belay.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import { fileOf, type Recorded, recordedCalls } from "./recording.ts";
import { type Contents, storyOf } from "./story.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { repository: { type: "string" } } });
const counts = { sessions: 0, calls: 0, lost: 0, edits: 0, freshnessBlocks: 0, loopRemarks: 0, runsEnded: 0 };
const OF_FRESHNESS = /was not read in this context|since you (?:read|wrote)|would replace all of/;

const git = (...args: Array<string>) =>
  execFileSync("git", args, { cwd: values.repository, encoding: "utf8", maxBuffer: 2 ** 28 });

/** The last version before that time, and the next three. */
function committed(file: string, time: string): Array<string> {
  if (values.repository === undefined || !file.startsWith("/project/")) return [];
  const name = path.posix.relative("/project", file);
  const log = (when: string) => git("log", "--format=%H", "--diff-filter=d", when, "--", name).match(/\w+/g) ?? [];
  const [last] = log(`--before=${time}`);
  const commits = last === undefined ? [] : [last, ...log(`--after=${time}`).reverse().slice(0, 3)];
  return commits.map((commit) => git("show", `${commit}:${name}`));
}

function replay(session: string) {
  const calls = recordedCalls(session);
  const { start, steps, lost } = storyOf(calls, committed);
  const { disk, layer } = testServices();
  const apply = (contents: Contents) => {
    for (const [file, text] of contents) {
      if (text !== null) disk.write(file, text);
      else if (disk.text(file) !== undefined) disk.remove(file);
    }
  };
  apply(start);
  counts.sessions++;
  counts.lost += lost.size;

  return Effect.gen(function* () {
    const belay = yield* Belay;
    const marks = new Map<Mark, number>();
    const beginTurn = ({ keptFrom }: Recorded) =>
      belay.beginTurn([...marks].flatMap(([mark, line]) => (line >= keptFrom ? [mark] : [])));
    let ids = 0;
    /** Gives what the guard said. */
    const make = Effect.fnUntraced(function* (call: Recorded, changes: Contents) {
      const { tool, input, isReadOnly, text, isError } = call;
      const id = String(++ids);
      const verdict = yield* belay.beforeCall({ id, tool, input, isReadOnly });
      if (verdict._tag !== "Block") apply(changes);
      const after = verdict._tag === "Block" ? undefined : yield* belay.afterCall(id, { text, isError });
      marks.set(verdict._tag === "Block" ? verdict.mark : after!.mark, call.line);
      return /^edit-guard:.*/m.exec(verdict._tag === "Block" ? verdict.reason : (after?.text ?? ""))?.[0];
    });

    for (const [at, call] of calls.entries()) {
      const { others, own } = steps[at];
      const previous = calls[at - 1];
      apply(others);
      const hasEnded = yield* belay.isLooping;
      counts.runsEnded += Number(hasEnded);
      if (call.run !== previous?.run || hasEnded) yield* Effect.andThen(belay.endRun, belay.beginRun("Go on."));
      if (call.message !== previous?.message) yield* beginTurn(call);
      if (lost.has(call)) continue;
      const isCorrectEdit = (call.tool === "edit" || call.tool === "write") && !call.isError;
      counts.calls++;
      counts.edits += Number(isCorrectEdit);
      const said = yield* make(call, own);
      if (said === undefined) continue;
      const isBlock = OF_FRESHNESS.test(said);
      if (isBlock && !isCorrectEdit) continue;
      counts[isBlock ? "freshnessBlocks" : "loopRemarks"]++;
      console.log(
        `${path.basename(session)} ${at} ${call.tool} ${JSON.stringify(call.input).slice(0, 120)}\n  ${said}`,
      );
      if (!isBlock) continue;
      // The recorded agent was never refused, so it gets the read that lets it go on.
      const file = fileOf(call)!;
      yield* make({ ...call, tool: "read", input: { path: file }, text: disk.text(file) ?? "" }, new Map());
      yield* beginTurn(call);
      yield* make(call, own);
      apply(own);
    }
  }).pipe(Effect.provide(layer));
}

for (const session of positionals) await Effect.runPromise(replay(session));
console.log(counts);
