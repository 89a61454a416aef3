// Whatever a program does with a file that we cannot save, an undo leaves a copy of it. On the real disk.
import { describe, expect, it } from "vitest";
import { AGREES, COMMIT, remarksOf } from "../../support/checkpoints.ts";
import { sharedProject } from "../../support/shared-project.ts";

const { agent, reset, both, bash, script, sh, text } = sharedProject({
  settings: { snapshots: { rescueMB: 0.001 } },
  user: { dialogs: AGREES },
});
const SURVEY = `echo data/ > .gitignore; mkdir -p data/deep out; seq 1000 | tee data/deep/survey > ../away/survey; seq 9 >> ../away/survey`;
const ONLY = "may be the only copy of something uncaptured";

describe("an undo keeps what is left of an unsaved file", () => {
  it.for([
    ["find -exec mv", bash("find data -name survey -exec mv {} out/x \\;")],
    ["cp and rm", bash("cp data/deep/survey out/x && rm data/deep/survey")],
    ["an archive, and rm in the next call", bash("tar czf out/x data"), bash("rm -r data")],
    ["an archive that is renamed before the rm", bash("tar czf a data"), bash("mv a out/x"), bash("rm -r data")],
    ["an archive that is packed after the rm", bash("tar cf a data; rm -r data"), bash("gzip -c a > out/x; rm a")],
    [
      "an archive by way of another place",
      bash("tar cf ../away/t data"),
      bash("cp ../away/t out/x"),
      bash("rm -r data"),
    ],
    ["a script that copies and removes", script("cat data/deep/survey > out/x; rm data/deep/survey")],
    ["two scripts", script("gzip -c data/deep/survey > out/x"), script("rm -r data/deep")],
    ["a script that moves it from outside", script("mv ../away/survey out/x")],
    ["a program that is given it outside", bash("tar czf out/x --remove-files -C ../away survey")],
    [
      "inline code",
      bash(
        `node -e "const fs = require('fs'); fs.writeFileSync('out/x', fs.readFileSync('../away/survey')); fs.rmSync('../away/survey')"`,
      ),
    ],
  ] as const)("after %s", async ([, ...deeds]) => {
    await reset(SURVEY);
    await agent.run(...deeds, bash("echo 1 > later"));
    const copy = text("out/x");
    expect(remarksOf(await agent.undo())).toContain(`kept out/x (${ONLY})`);
    expect([text("out/x"), text("later")]).toEqual([copy, undefined]);
  });

  it("when a later run removed the original, and until the user names it", async () => {
    await reset(SURVEY);
    await agent.run(bash("tar czf out/x data"), script("echo 1 > other"));
    await agent.run(bash("rm -r data"));
    await agent.undo();
    expect(remarksOf(await agent.undo())).toEqual([`kept out/x (${ONLY})`]);
    expect(text("other")).toBeUndefined();
    await agent.undo("1 -- out/x");
    expect(text("out/x")).toBeUndefined();
  });

  it.for(["", "-- data/small"])("whose saved copy an earlier /undo %s has used", async (paths) => {
    await reset(`${SURVEY}; seq 9 > data/small`);
    await agent.run(bash("rm data/small; touch other"));
    await agent.undo(paths);
    await agent.run(script("cat data/small > out/x; rm data/small"));
    expect(remarksOf(await agent.undo("1"))).toContain(`kept out/x (${ONLY})`);
    expect([text("out/x"), text("other")]).toEqual([sh("seq 9"), undefined]);
  });

  it("where it was renamed, and an earlier undo restored the old name, which is gone again", async () => {
    await reset(SURVEY);
    await agent.run(script("cat data/deep/survey > out/x; rm data/deep/survey"));
    await agent.run(bash("mv out/x out/y"));
    await agent.undo("2 -- out/x");
    sh("rm out/x");
    await agent.undo("2");
    expect(text("out/y")).toBe(sh("seq 1000"));
  });

  it("with --all too", async () => {
    await reset(SURVEY);
    await agent.run(script("cat data/deep/survey > out/x; rm data/deep/survey"));
    await agent.undo("--all");
    expect(text("out/x")).toBeDefined();
  });
});

it.for([
  ["a copy whose original is still there", script("cat data/deep/survey > out/x")],
  ["a copy of a covered file, however old it looks", script("cp -p .gitignore out/x")],
  ["what an archive held", bash("tar xf ../away/t.tar -C out")],
  ["what came out of build output", bash("./make || true; mv ../away/node_modules/a out/x")],
] as const)("an undo removes %s", async ([, deed]) => {
  await reset(
    `${SURVEY}; cd ../away; mkdir node_modules; seq 5 > node_modules/a; touch -d yesterday survey; tar cf t.tar survey`,
  );
  await agent.run(deed);
  expect([remarksOf(await agent.undo()), sh("ls out")]).toEqual([[], ""]);
});

describe("a moved directory", () => {
  const STAYS = "moved with something that cannot go back, so it stays whole";
  it.for([
    ["a repository, by mv", `mkdir lib; cd lib; echo 1 > a; ${COMMIT}`, bash("mv lib pkg")],
    ["a repository, by a script", `mkdir lib; cd lib; echo 1 > a; ${COMMIT}`, script("mv lib pkg")],
    [
      "ignored files, by a script",
      "echo /lib/up > .gitignore; mkdir -p lib/up; echo 1 > lib/a; seq 999 > lib/up/b",
      script("mv lib pkg"),
    ],
  ] as const)("stays whole with %s", async ([, setUp, deed]) => {
    await reset(setUp);
    await agent.run(deed);
    const moved = both();
    expect([remarksOf(await agent.undo()), both()]).toEqual([[`kept pkg (${STAYS})`], moved]);
  });

  it("goes back without its installed packages", async () => {
    await reset("echo node_modules > .gitignore; mkdir -p lib/node_modules; echo 1 | tee lib/a lib/node_modules/b");
    await agent.run(bash("mv lib pkg"));
    await agent.undo();
    expect(["lib/a", "pkg/a"].map(text)).toEqual(["1\n", undefined]);
  });
});
