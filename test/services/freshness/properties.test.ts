import { expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { below, many, pick, runs } from "../../support/arbitrary.ts";
import { bash, edit, type Outcome, read, write } from "../../support/calls.ts";
import { play } from "../../support/scene.ts";

const LOOKS = ["sed", "grep", "numbered", "peek"] as const;
const CHANGES = ["format", "format", "move", "user", "user removes", "compact"] as const;
const past = many(24, Arbitrary.all([pick([...LOOKS, "sed", "edit", "edit", "edit", "write", ...CHANGES]), below(12)]));

/** One file, in which no two lines are or ever were alike, and a plain account of what the model has of it. */
function story(settings: object, steps: ReadonlyArray<readonly [string, number]>, goal: string) {
  let made = 0;
  const newLines = (count: number) => Array.from({ length: count }, () => `text ${++made};`);
  const textOf = (lines: Array<string>) => lines.map((line) => `${line}\n`).join("");
  let perform = (): string => "";
  const others = (): Outcome => ({ text: perform(), isError: false });

  return play({ files: { a: textOf(newLines(12)) }, settings, others }, function* ({ send, compact, disk, path }) {
    let name = "a";
    const lines = () => disk.text(path(name))?.split("\n").slice(0, -1) ?? [];
    const save = (all: Array<string>) => disk.write(path(name), textOf(all));
    const ask = function* (call: Parameters<typeof send>[0][number], act = (): string => "") {
      perform = act;
      return (yield* send([call]))[0]!;
    };
    /** The lines that it may edit, and those that it has had before its eyes. */
    const [open, seen] = [new Set<string>(), new Set<string>()];
    const show = (shown: Array<string>) => shown.forEach((line) => [open.add(line), seen.add(line)]);
    let hasRead = false;
    /** A diff in a refusal counts as a read, and brings back what held before the user's change. */
    const everOpen = new Set<string>();
    const refused = ({ text }: Outcome) => {
      if (!text.includes("counts as a read")) return;
      show(text.split("\n").flatMap((row) => (row.startsWith("+") ? [row.slice(1)] : [])));
      for (const line of hasRead ? lines() : everOpen) open.add(line);
    };

    for (const [kind, n] of steps) {
      const now = lines();
      const at = n % Math.max(1, now.length);
      const some = now.slice(at, at + 3);
      const numbered = (format: (number: number, line: string) => string) =>
        textOf(some.map((line, index) => format(at + index + 1, line)));
      for (const line of open) everOpen.add(line);
      if (now.length === 0) {
        if (n % 2 === 0) save(newLines(12));
      } else if (kind === "sed") yield* ask(bash(`sed -n ${at + 1},${at + 3}p ${name}`), () => textOf(some));
      else if (kind === "grep")
        yield* ask(bash(`grep -rn ${n} .`), () => numbered((k, line) => `./${name}:${k}:${line}`));
      else if (kind === "numbered")
        yield* ask(bash(`nl ${name} | pick ${n}`), () => numbered((k, line) => `  ${k}\t${line}`));
      else if (kind === "peek") {
        if ((yield* ask(read(name, { offset: at + 1, limit: 3 }))).isError) continue;
        hasRead = true;
        for (const line of now) open.add(line);
      } else if (kind === "format") {
        yield* ask(bash("format"), () => (save(now.toSpliced(at, n % 2, ...newLines(n % 3))), ""));
      } else if (kind === "move") {
        const [from, to] = [name, `moved-${++made}`];
        yield* ask(bash(`mv ${from} ${to}`), () => (disk.move(path(from), path(to)), ""));
        name = to;
      } else if (kind === "user") {
        save(now.toSpliced(at, n % 2, ...newLines(1)));
        open.clear();
      } else if (kind === "user removes") disk.remove(path(name));
      else if (kind === "compact") {
        compact();
        for (const set of [open, everOpen, seen]) set.clear();
        hasRead = false;
      } else {
        const [aimed, fresh] = [kind === "edit" ? some.slice(0, 1 + (n % 2)) : now, newLines(2 + (n % 2) * 6)];
        const call = kind === "edit" ? edit(name, textOf(aimed), textOf(fresh)) : write(name, textOf(fresh));
        const outcome = yield* ask(call);
        if (outcome.isError) refused(outcome);
        else {
          expect(aimed.filter((line) => !(kind === "edit" ? open : seen).has(line))).toEqual([]);
          show(fresh);
          hasRead ||= kind === "write";
        }
      }
      if (now.length > 0 && LOOKS.some((look) => look === kind)) show(some);
    }

    // The loop breaker may refuse the read, but only where the change needs none.
    yield* ask(read(name));
    const last = lines().at(-1);
    const change = goal === "edit" && last ? edit(name, last, "the goal") : write(name, "the goal\n");
    expect((yield* ask(change)).text).not.toMatch(/^edit-guard/);
    expect(lines()).toContain("the goal");
  });
}

it.effect.prop(
  "no change passes that rests on lines which the model does not have, and one read always clears the way",
  { past, strict: pick([false, false, false, true]), goal: pick(["edit", "write"]) },
  ({ past, strict, goal }) => story({ freshness: { strict }, loop: { stopAfter: 99 } }, past, goal),
  runs(150),
);
