import { describe, expect, it } from "vitest";
import { NAMED_KEYS } from "../../../src/domain/checkpoints/browser/step.ts";
import { measure, openBrowser } from "../../support/browser.ts";
import { program, started } from "../../support/checkpoints.ts";
import { seeded } from "../../support/random.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join("");
const OLD = numbered(30);
const FEATURE = OLD.replace("line 3\n", "line 3\nfeature()\nprint(DEBUG)\nmore()\n").replace("line 20", "unasked");

async function withFeature() {
  const world = started({ f: OLD });
  await world.agent.runAs("Add the feature", world.project.edit("f", FEATURE));
  return { ...world, browser: await openBrowser(world.agent) };
}

describe("an undo from the browser", () => {
  it("changes nothing before a yes, nor when the browser is closed at the question", async () => {
    const { project, agent, browser } = await withFeature();
    expect(await browser.press("u")).toContain("Undo checkpoint 1?");
    expect(await browser.press("escape")).toContain("1 stands");
    await browser.press("o", "q");
    expect([project.text("f"), browser.seen.draft]).toEqual([FEATURE, ""]);
    expect((await agent.undo()).status).toBe("done");
  });

  it.for(["undo that", "do it", "/undo", "try your best"])("is not what typing %j and Enter leads to", async (text) => {
    const { project, browser } = await withFeature();
    await browser.press(...Array.from(text, (key) => (key === " " ? "space" : key)), "enter");
    expect(project.text("f")).toBe(FEATURE);
  });

  it("shows both sides of each conflict, and takes the side that is picked for it", async () => {
    const { project, agent } = started({ a: OLD, b: OLD });
    await agent.run(...["a", "b"].map((name) => project.edit(name, FEATURE)));
    for (const name of ["a", "b"]) project.write(name, FEATURE.replace("unasked", `mine in ${name}`));
    const browser = await openBrowser(agent);
    expect(await browser.press("u", "down")).toMatch(
      /> \[Keep what is there now\] b[^]*now │ mine in b\n old │ line 20/,
    );
    expect(await browser.press("space", "enter")).toContain("Undo checkpoint 1?");
    expect(await browser.press("enter")).not.toMatch(/\/undo|\/redo|--/);
    expect([project.text("a"), project.text("b")]).toEqual([OLD.replace("line 20", "mine in a"), OLD]);
  });

  it("has a switch for each unsure change, also where there is nothing else", async () => {
    const { project, agent } = started({ a: "old", b: "old" });
    await agent.run(project.slow(() => ["a", "b"].forEach((name) => project.write(name, "new")), "npm test"));
    const browser = await openBrowser(agent);
    expect(await browser.press("u")).toContain("> [ ] Also a, which changed while `npm test` ran");
    expect(await browser.press("down", "space")).toContain("> [x] Also b");
    await browser.press("enter");
    expect(project.tree()).toEqual({ a: "644 new", b: "644 old" });
  });

  it("takes back one run, or one file of the net change with both names of a rename", async () => {
    const { project, agent, disk, path } = started({ old: OLD });
    await agent.run(project.edit("a", "1"));
    await agent.run(
      project.edit("new", OLD),
      program(() => disk.remove(path("old"))),
    );
    await agent.run(project.edit("z", "1"));
    const browser = await openBrowser(agent);
    expect(await browser.press("end", "o", "enter", "enter", "home", "enter")).toMatch(/3 files\n > R old → new/);
    expect(await browser.press("u", "enter", "enter")).toMatch(/1 file\n > A z/);
    expect(Object.keys(project.tree()).sort()).toEqual(["old", "z"]);
  });
});

describe("taking back lines", () => {
  it("takes a hunk and a single line, and the rest of the run still goes back without a conflict", async () => {
    const { project, agent, browser } = await withFeature();
    expect(await browser.press("enter", "enter", "]", "x")).toMatch(
      /Undo 2 lines of checkpoint 1\?[^]*- line 20\n \+ unasked/,
    );
    expect(await browser.press("enter")).not.toContain("unasked");
    await browser.press("home", "]", "down", "v", "x", "enter");
    expect(project.text("f")).toBe(OLD.replace("line 3\n", "line 3\nfeature()\nmore()\n"));
    expect((await agent.list()).join()).toContain("(1 file, +2, partly undone)");
    expect([(await agent.undo()).status, project.text("f")]).toEqual(["done", OLD]);
    for (let undos = 3; undos > 0; undos--) await agent.redo();
    expect([project.text("f"), (await agent.list()).join()]).toEqual([
      FEATURE,
      expect.stringContaining("(1 file, +4 -1)"),
    ]);
  });

  it("from the net change takes them from the run that wrote them", async () => {
    const { project, agent, browser: first } = await withFeature();
    await first.close();
    await agent.run(project.edit("f", FEATURE.replace("line 29", "later")));
    await (await openBrowser(agent)).press("home", "enter", "enter", "]", "x", "enter");
    await agent.undo("2");
    expect(project.text("f")).toBe(FEATURE.replace("unasked", "line 20"));
  });

  it("stops where the user has changed those very lines", async () => {
    const { project, browser } = await withFeature();
    project.write("f", FEATURE.replace("unasked", "mine"));
    expect(await browser.press("enter", "enter", "]", "x")).toContain("now │ mine");
    await browser.press("enter", "enter");
    expect(project.text("f")).toContain("mine");
  });

  const HISTORIES = Number(process.env.SOAK_HISTORIES ?? 600) / 10;
  it(
    "changes exactly those lines, in any order and between the user's edits, and redo gives the same bytes",
    { timeout: 90_000 + HISTORIES * 500 },
    async () => {
      let taken = 0;
      for (let seed = 1; seed <= HISTORIES; seed++) {
        const random = seeded(seed);
        const end = random.pick(["\n", "\r\n"]);
        /** Each slot is a line that stays, or a hunk with its old and its new lines. */
        const slots = Array.from({ length: 2 + random.below(12) }, (_, n) => {
          const some = (word: string, least: number) =>
            Array.from({ length: least + random.below(3) }, (__, k) => `${word}${n}.${k}é`);
          if (n % 2 === 0) return { old: [`same${n}`], now: [`same${n}`], isHunk: false };
          const old = some("old", 0);
          return { old, now: some("new", old.length === 0 ? 1 : 0), isHunk: true };
        });
        const isEnded = slots.at(-1)!.isHunk || random.chance(0.7);
        const textOf = (side: "old" | "now") => slots.flatMap((slot) => slot[side]).join(end) + (isEnded ? end : "");
        const { project, agent } = started({ f: textOf("old") });
        await agent.run(project.edit("f", textOf("now")));
        const browser = await openBrowser(agent, { width: random.pick([80, 200]), height: 20 });
        await browser.press("enter", "enter");
        for (let hunks = slots.filter(({ isHunk }) => isHunk); hunks.length > 1;) {
          if (random.chance(0.5)) random.pick(slots.filter(({ isHunk }) => !isHunk)).now[0] += " mine";
          project.write("f", textOf("now"));
          const [before, hunk] = [textOf("now"), random.pick(hunks)];
          const take = ["home", ...Array.from({ length: 1 + hunks.indexOf(hunk) }, () => "]"), "x", "enter"];
          await browser.press(...take);
          hunk.now = hunk.old;
          expect(project.text("f"), `seed ${seed}`).toBe(textOf("now"));
          if (random.chance(0.4)) {
            await browser.press("r", "enter", "enter");
            expect(project.text("f"), `seed ${seed}`).toBe(before);
            await browser.press(...take);
          }
          hunks = hunks.filter((other) => other !== hunk);
          taken++;
        }
        await browser.close();
        await agent.stop();
      }
      expect(taken).toBeGreaterThan(HISTORIES);
    },
  );
});

it("gives the comments and the editor each line's place in the file as it is now", async () => {
  const { project, browser, path } = await withFeature();
  project.write("f", `mine\n${FEATURE}`);
  await browser.press(
    "enter",
    "enter",
    "down",
    "e",
    "c",
    "Drop",
    "space",
    "q",
    "enter",
    "]",
    "C",
    "Why?",
    "enter",
    "q",
  );
  expect(browser.seen).toEqual({
    edited: [`${path("f")}:6`],
    draft: "f:6\n> + print(DEBUG)\nDrop q\n\nf:24\n> - line 20\n> + unasked\nWhy?",
  });
});

describe("the list", () => {
  async function threeRuns() {
    const world = started();
    const { project, agent } = world;
    await agent.runAs("Apple", project.edit("src/a", "1\n"));
    await agent.runAs("Birch", project.edit("b", "1\n"));
    await agent.runAs("Cedar", project.edit("src/a", "2\n"));
    return world;
  }
  const prompts = (screen: string) => screen.match(/Apple|Birch|Cedar/g);

  it("is filtered by words or a path, and shows one file's history", async () => {
    const browser = await openBrowser((await threeRuns()).agent);
    expect(prompts(await browser.press("/", "bir", "enter"))).toEqual(["Birch"]);
    expect(prompts(await browser.press("/", "ctrl+u", "src/", "enter"))).toEqual(["Cedar", "Apple"]);
    expect(await browser.press("escape", "end", "enter", "f")).toMatch(/Runs that changed src\/a[^]*Cedar.*\n.*Apple/);
    expect(await browser.press("home", "enter")).toMatch(/-1 1\n.*\+1 2/);
  });

  it("has the earlier conversations below this one's runs, and undoes one of theirs alone", async () => {
    const { project } = await threeRuns();
    const browser = await openBrowser(project.start());
    expect(await browser.press("down")).toMatch(/Earlier conversations\n.*Cedar.*\n > .*Birch/);
    await browser.press("u", "enter");
    expect([project.text("b"), project.text("src/a")]).toEqual([undefined, "2\n"]);
  });
});

it("colours the new side, marks the changed words, and has two columns on a wide screen", async () => {
  const { project, agent } = started({ f: "let total = price;\nend\n" });
  await agent.run(project.edit("f", "let total = cost;\nend\n"));
  const highlight = (code: string) => code.replace("let", "\u001B[35mlet\u001B[39m").split("\n");
  const browser = await openBrowser(agent, { width: 200, height: 20 }, { highlight });
  expect(await browser.press("enter", "enter")).toMatch(/-1 let total = price; +\+1 let total = cost;/);
  const spans = browser.spans().flat();
  expect(spans.filter(({ isMarked }) => isMarked).map(({ text }) => text)).toEqual(["price", "cost"]);
  expect(spans.filter(({ ink }) => ink)).toMatchObject([{ text: "let", ink: "\u001B[35m", ground: "added" }]);
});

it("fits any screen after any keys, with nothing that moves the cursor", async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const random = seeded(seed);
    const words = (most: number) =>
      random.many(most, () => random.pick(["a", " ", "日", "\u001B[2J", "\t", "long-word-"])).join("");
    const text = () => random.many(30, () => `${words(40)}\n`).join("");
    const names = Array.from({ length: 4 }, (_, n) => `${n}${words(12)}`);
    const { project, agent } = started(Object.fromEntries(names.map((name) => [name, text()])));
    for (let run = 0; run < 5; run++)
      await agent.runAs(
        words(40),
        project.slow(() => project.write(random.pick(names), text()), words(9)),
        project.edit(random.pick(names), text()),
      );
    project.write(random.pick(names), text());
    const size = { width: random.pick([80, 200, 40, 20]), height: random.pick([20, 46, 8]) };
    const browser = await openBrowser(agent, size, { canRewind: true });
    for (let count = 0; count < 40; count++) {
      await browser.press(
        random.pick([...NAMED_KEYS, "enter", "enter", "enter", "enter", ..."npuorxvcCf/?]".split(""), words(9)]),
      );
      project.pass(1000);
      const lines = browser.lines();
      expect(lines.length, `seed ${seed}`).toBeLessThanOrEqual(size.height);
      expect(
        lines.filter((line) => measure(line) > size.width || /\p{Cc}/u.test(line)),
        `seed ${seed}`,
      ).toEqual([]);
    }
    await browser.press("escape", "q");
    await browser.close();
    await agent.stop();
  }
});
