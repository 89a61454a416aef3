// Random histories of agent calls, user edits, undos and reversed undos, checked against a model of plain trees.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import { type Deed, type Driver, type Move, program } from "./checkpoints.ts";
import { type Random, seeded } from "./random.ts";

type Tree = Record<string, string>;

/** Paths are relative to the project. */
export interface Playground {
  readonly root: string;
  tree(): Tree;
  start(runs: Array<string>): Driver;
  write(name: string, content: string): void;
  makeDirectory(name: string): void;
  remove(name: string): void;
  move(from: string, to: string): void;
  link(name: string, target: string): void;
  setMode(name: string, mode: number): void;
  hardLink?(from: string, to: string): void;
}

const NAMES = ["a", "b", "B", "d", "e f"];
const contentOf = (state: string | undefined) => /^\d+ (?!directory$)(.*)$/s.exec(state ?? "")?.[1];
const isDirectory = (state: string | undefined) => /^\d+ directory$/.test(state ?? "");
const blobId = (text: string) => createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");

function makeActor(ground: Playground, random: Random, mayHardLink: boolean) {
  let stamps = 0;
  const files = () =>
    Object.entries(ground.tree()).flatMap(([name, state]) => (contentOf(state) === undefined ? [] : [name]));
  const vacancy = () => {
    const tree = ground.tree();
    const directories = Object.keys(tree).filter((name) => isDirectory(tree[name]) && name.split("/").length < 3);
    const name = random.pick(["", ...directories.map((directory) => `${directory}/`)]) + random.pick(NAMES);
    return Object.keys(tree).some((known) => known.toLowerCase() === name.toLowerCase()) ? undefined : name;
  };
  /** Every line is unique, and starts with who wrote it. */
  const write = (who: string, name: string) => {
    const line = () => `${who}${++stamps}\n`;
    const lines: Array<string> = contentOf(ground.tree()[name])?.match(/.*\n/g) ?? Array.from({ length: 8 }, line);
    lines.splice(random.below(lines.length + 1), random.below(2), line());
    ground.write(name, lines.join(""));
  };
  const change = (who: string): void => {
    const tree = ground.tree();
    const [some, file, free] = [random.pick(Object.keys(tree)), random.pick(files()), vacancy()];
    const kind = random.below(14);
    if (kind < 4 && file) write(who, file);
    else if (kind === 4 && some) ground.remove(some);
    else if (kind === 5 && some && free && !free.startsWith(`${some}/`)) ground.move(some, free);
    else if (kind === 6 && free) ground.makeDirectory(free);
    else if (kind === 7 && free) ground.link(free, random.pick([...NAMES, "..", "/nowhere"]));
    else if (kind === 8 && some && !tree[some]!.startsWith("link")) {
      ground.setMode(some, random.pick(isDirectory(tree[some]) ? [0o755, 0o700, 0o750] : [0o644, 0o600, 0o755]));
    } else if (kind === 9 && some) {
      const recased = some.replace(/[a-z]$/i, (last) => (last < "a" ? last.toLowerCase() : last.toUpperCase()));
      if (!(recased in tree)) ground.move(some, recased);
    } else if (kind === 10 && file && free && mayHardLink) ground.hardLink?.(file, free);
    else if (kind === 11 && some) {
      ground.remove(some);
      if (random.chance(0.3)) ground.link(some, random.pick(NAMES));
      else write(who, random.pick([some, `${some}/a`]));
    } else if (free) write(who, free);
  };
  const edit = (): Deed | undefined => {
    const free = vacancy();
    const name = random.chance(0.7) ? random.pick(files()) : free && random.pick([free, `${free}/new/file`]);
    return name === undefined ? undefined : { target: `${ground.root}/${name}`, act: () => write("agent", name) };
  };
  const shell = () => program(() => Array.from({ length: 1 + random.below(4) }, () => change("agent")));
  return { change, edit, shell };
}

/** Gives how often each outcome came up, so that a caller can see that the histories reach them all. */
export async function playHistory(seed: number, ground: Playground, tally: Record<string, number>): Promise<void> {
  const random = seeded(seed);
  const hasUser = random.chance(0.6);
  const actor = makeActor(ground, random, !hasUser);
  const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);
  for (let n = 0; n < 8; n++) actor.change("first");
  let agent = ground.start([]);
  /** The tree before each checkpoint, and the checkpoints that stand. The latter is exact only with no user. */
  const befores: Array<Tree> = [];
  let standing: Array<number> = [];
  const checkpoints = async () => (await agent.list()).filter((line) => /^ +\d/.test(line)).length;

  /** The user's lines by file, until the agent or an undo moves or rewrites that file. */
  const usersLines = new Map<string, Array<string>>();
  const forgetMoved = () => {
    const tree = ground.tree();
    for (const [name, lines] of usersLines)
      usersLines.set(
        name,
        lines.filter((line) => tree[name]?.includes(line)),
      );
  };
  const user = () => {
    if (!hasUser) return;
    const before = ground.tree();
    actor.change("user");
    forgetMoved();
    const known = Object.values(before).join();
    for (const [name, state] of Object.entries(ground.tree())) {
      const fresh = (state.match(/user\d+\n/g) ?? []).filter((line) => !known.includes(line));
      usersLines.set(name, [...(usersLines.get(name) ?? []), ...fresh]);
    }
  };

  const run = async () => {
    const before = ground.tree();
    const call = async () => {
      // In a batch the edits come first, while their targets are still what they were chosen as.
      const deeds = random.chance(0.25)
        ? [actor.edit(), actor.shell(), actor.shell()]
        : [random.chance(0.5) ? actor.edit() : undefined];
      const chosen = deeds.filter((deed) => deed !== undefined);
      // An edit sees its target alone, and not the other names of a hard link.
      await agent.calls(
        ...(chosen.length === 0 || (ground.hardLink && !hasUser) ? [...chosen, actor.shell()] : chosen),
      );
      forgetMoved();
    };
    const moves: Array<Move> = random.many(3, () => (random.chance(0.7) ? call : user));
    await agent.run(() => agent.idle(), call, ...moves);
    if ((await checkpoints()) > befores.length) standing.push(befores.push(before) - 1);
    else if (!hasUser) expect(ground.tree()).toEqual(before);
  };

  const undo = async (text: string) => {
    const before = ground.tree();
    const outcome = await agent.undo(text);
    const after = ground.tree();
    count(outcome.status);
    if (outcome.lines.some((line) => line.startsWith("  merged"))) count("merged");
    if (outcome.status !== "done") expect(after).toEqual(before);
    if (outcome.status === "failed") expect(outcome.lines[0]).toMatch(/^Cannot undo .* Nothing was changed\.$/);
    for (const [name, state] of Object.entries(before)) {
      const content = contentOf(state);
      if (content === undefined || content === contentOf(after[name])) continue;
      expect(await agent.use((c) => c.content(blobId(content))), `${name} is saved`).toBeDefined();
    }
    if (!/--force|--all|pre-undo/.test(text)) {
      for (const [name, lines] of usersLines) for (const line of lines) expect(after[name], name).toContain(line);
    }
    forgetMoved();
    return { ...outcome, before };
  };

  const takeBack = async () => {
    if (befores.length === 0) return;
    const wasStanding = standing;
    const first = random.chance(0.5) ? undefined : random.below(befores.length);
    const name = first === undefined ? "" : String(first + 1);
    const flag = hasUser ? random.pick(["", "", "--force", "--all"]) : "";
    const isPartial = flag === "" && random.chance(0.25);
    const expected = befores[standing.filter((index) => index >= (first ?? standing.at(-1)!))[0] ?? -1];
    const target = isPartial && !hasUser && first === undefined ? String((standing.at(-1) ?? 0) + 1) : name;
    const part = isPartial && (await undo(`${target} -- "${random.pick([...NAMES, ...Object.keys(ground.tree())])}"`));
    const { status, before, savedAs } = await undo(`${target} ${flag}`);
    if (!hasUser) {
      expect(status).toMatch(/done|nothing/);
      expect(ground.tree()).toEqual(expected ?? before);
      // An undo that changes nothing, as of two runs that cancel out, uses up no checkpoint.
      if (status === "done" || (part && part.status === "done"))
        standing = standing.filter((index) => index < (first ?? standing.at(-1)!));
    }
    if (flag === "--all" && first !== undefined)
      expect([status, ground.tree()]).toEqual([expect.stringMatching(/done|nothing/), befores[first]]);
    if (savedAs === undefined || isPartial || random.chance(0.5)) return;
    const undone = ground.tree();
    const reversed = await undo(savedAs);
    expect([reversed.status, ground.tree()]).toEqual(["done", before]);
    count("reversed");
    if (random.chance(0.7)) return void (standing = wasStanding);
    expect([(await undo(reversed.savedAs!)).status, ground.tree()]).toEqual(["done", undone]);
  };

  try {
    for (let turn = 0; turn < 8; turn++) {
      const choice = random.below(10);
      if (choice < 4 || turn === 0) await run();
      else if (choice < 6) user();
      else if (choice < 9) await takeBack();
      else {
        await agent.stop();
        agent = ground.start(agent.runs);
      }
    }
    if (befores.length === 0) return;
    await undo(hasUser ? "1 --all" : "1");
    expect(ground.tree()).toEqual(befores[0]);
  } catch (error) {
    throw new Error(`The history of seed ${seed} went wrong`, { cause: error });
  } finally {
    await agent.stop();
  }
}
