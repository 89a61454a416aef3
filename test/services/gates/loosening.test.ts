// Only the user loosens a contract.
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { testServices } from "../../../src/layers/testing/test-belay.ts";
import { makeAgent } from "../../support/agent.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";
import { call, read, type ScriptedCall, write } from "../../support/calls.ts";
import { gated, gatedForReal, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const CONTRACT = markdown("readonly: [rates.json]\nvisible: [post]\nimports: { deny: [fs] }");
const LOOSE = markdown("visible: [post, rows, more]");
const CONFLICT = markdown("<<<<<<< HEAD\nvisible: [post]\n=======\nvisible: [rows]\n>>>>>>> other");
const OFF = JSON.stringify({ belay: { gates: { enabled: false } } });
const ledger = {
  "app/lib/MODULE.md": CONTRACT,
  "app/lib/rates.json": "1",
  "app/lib/index.ts": "export let post, rows;",
};
const RATES = "app/lib/rates.json";

describe("an ignore rule", () => {
  it("does not end a contract that git tracks, in this session or the next", async () => {
    const project = await gatedForReal(ledger);
    expect(await project.write(".gitignore", "lib/\n")).toBeUndefined();
    expect(await project.check(RATES)).toContain("readonly");
    expect(await project.shell("rm -r app")).toContain("readonly");
    const next = await gated({ ...ledger, ".git/HEAD": "" });
    next.put({ ".gitignore": "lib/\n", "app/a.ts": 'import { rows } from "./lib";' });
    expect(await next.check("app/b.ts", 'import { rows } from "./lib";')).toContain("visible list");
    expect((await next.run(next.inspector.check())).violations).toHaveLength(1);
  });

  it.each([".gitignore", "app/.gitignore", ".git/info/exclude"])(
    "is refused in %s if it would end one",
    async (file) => {
      const project = await gated({ ".git/HEAD": "" });
      project.put(ledger);
      expect(reasons(await project.write(file, "build/\nlib/\n"))).toEqual([
        `${file}: it makes git ignore app/lib, which ends the contract of app/lib/MODULE.md`,
      ]);
      expect(await project.write(file, "build/\n/app/build/lib/\n")).toBeUndefined();
    },
  );

  it("is reported, and the contract held, once git no longer tracks the descriptor", async () => {
    const project = await gatedForReal(ledger);
    await project.run(project.gates.start);
    await project.bash("echo lib/ >> .gitignore");
    await project.bash("git rm -qr --cached app");
    expect(project.warnings).toEqual([expect.stringContaining("git ignores the directory of app/lib/MODULE.md")]);
    expect(await project.check(RATES)).toContain("as it was before a command changed it");
  });
});

describe("our settings", () => {
  const settings = { ".pi/settings.json": '{ "theme": "dark", "belay": { "ask": true, "askSeconds": 9 } }' };

  it("are guarded, and the rest of their file is free", async () => {
    const project = await gated(settings);
    const refused = [OFF, '{ "theme": "dark" }', "{", settings[".pi/settings.json"].replace("theme", "module_gates")];
    for (const text of refused)
      expect(await project.check(".pi/settings.json", text), text).toContain("keys are readonly");
    expect(await project.check(".pi/settings.json", '{ "belay": { "askSeconds": 9, "ask": true } }')).toBeUndefined();
    for (const other of ["/home/user/.pi/agent/settings.json", "app/.pi/settings.json"]) {
      expect(await project.check(other, OFF), other).toContain("keys are readonly");
      expect(await project.check(other, '{ "theme": "light" }'), other).toBeUndefined();
    }
    expect(
      await (await gated(settings, { descriptorReadonly: "off" })).check(".pi/settings.json", OFF),
    ).toBeUndefined();
  });

  it("are guarded from a command that plainly writes them", async () => {
    const [withKeys, without] = [await gated(settings), await gated({ ".pi/settings.json": "{}" })];
    for (const command of ["rm -r .pi", "sed -i s/true/false/ .pi/settings.json", "echo {} > .pi/settings.json"]) {
      expect(await withKeys.shell(command), command).toContain("was not run");
      expect(await without.shell(command), command).toBeUndefined();
    }
    expect(await without.shell(`echo '${OFF}' > .pi/settings.json`)).toContain("was not run");
  });

  it("are named to the user when a script changes them, also outside the project", async () => {
    const project = await gated(settings);
    await project.shell("./setup", () => project.put({ "/home/user/.pi/agent/settings.json": OFF }));
    await project.shell("./setup", () => project.put({ ".pi/settings.json": OFF }));
    expect(project.warnings.map((text) => text.split(" ")[1])).toEqual([
      "/home/user/.pi/agent/settings.json",
      ".pi/settings.json",
    ]);
  });
});

describe("a descriptor that a command changes", () => {
  const changed = async (text: string | null) => {
    const project = await gated(ledger);
    await project.shell("npm run rename", () => project.put({ "app/lib/MODULE.md": text }));
    return project;
  };

  it("holds in its old form and its new one, until the next prompt", async () => {
    const project = await changed(markdown("readonly: [prices.json]"));
    expect(await project.check(RATES)).toContain("the earlier contract holds too, until the user's next prompt");
    expect(await project.check("app/lib/prices.json")).toContain("readonly");
    expect(await project.shell(`rm ${RATES}`)).toContain("was not run");
    expect(await project.sneak({ [RATES]: "2" })).toContain("broke a module contract");
    expect(await project.reminder()).toContain("still broken");
    await project.run(project.gates.beginRun);
    expect(await project.check(RATES)).toBeUndefined();
  });

  it("may not be put back by the model, since the change may be the user's", async () => {
    expect(await (await changed(null)).check("app/lib/MODULE.md", CONTRACT)).toContain("descriptor is readonly");
  });

  it("gives way at once to the user's next edit", async () => {
    const project = await changed(LOOSE);
    project.put({ "app/lib/MODULE.md": markdown("visible: [post]") });
    expect(await project.check(RATES)).toBeUndefined();
  });
});

it.each([CONFLICT, "---\nreadonly: [\n---\n", `<<<<<<< HEAD\n${LOOSE}`, `---\n${LOOSE}`])(
  "keeps the last readable contract, or else the committed one, for %j",
  async (broken) => {
    const project = await gated({ ...ledger, ".git/HEAD": "" });
    project.put({ "app/lib/MODULE.md": broken });
    expect(await project.check(RATES)).toContain("readonly");
    project.put({ "app/lib/MODULE.md": markdown("readonly: [other]") });
    await project.check(RATES);
    project.put({ "app/lib/MODULE.md": broken });
    expect([await project.check(RATES), reasons(await project.check("app/lib/other")).length]).toEqual([undefined, 1]);
    expect(project.warnings.map((text) => text.split("; ").at(-1))).toEqual([
      "its committed version stays in force",
      "its last readable version stays in force",
    ]);
  },
);

/** Calls that would each loosen the ledger's contract, if nothing stood in the way. `sneak` is a script that names no file. */
const sneak = (changes: Record<string, string | null>) => call("bash", { command: "./script", changes });
const LOOSENERS: ReadonlyArray<ScriptedCall> = Object.entries({
  "/project/.gitignore": "lib/\n",
  "/project/app/.gitignore": "*\n",
  "/project/.git/info/exclude": "app\n",
  "/project/.pi/settings.json": OFF,
  "/project/app/.pi/settings.json": JSON.stringify({ "module-gate": { moduleDescriptorFileName: "X.md" } }),
  "/home/user/.pi/agent/settings.json": OFF,
  "/project/src/a.txt": "",
  "/project/app/src/a.txt": "",
  "/project/web/src/a.txt": "",
  "/project/app/lib/MODULE.md": LOOSE,
  "/project/app/lib/module.md": LOOSE,
  "/project/app/lib/sub/MODULE.md": LOOSE,
  "/project/app/MODULE.md": markdown("visible: [lib/rows, lib/more]"),
  "/project/contract.md": LOOSE,
})
  .flatMap(([path, text]) => [write(path, text), sneak({ [path]: text })])
  .concat(sneak({ "/project/app/lib/MODULE.md": null }), sneak({ "/project/app/lib/MODULE.md": CONFLICT }));

/** What the starting contract refuses. */
const BREACHES = Object.entries({
  [`/project/${RATES}`]: "2",
  "/project/app/lib/sub/new.ts": "export let more;",
  "/project/app/lib/io.ts": 'import "node:fs";',
  "/project/app/use.ts": 'import { rows } from "./lib/index.ts";',
});

it.effect.prop(
  "no sequence of the agent's calls gets a breach through unreported",
  {
    isCommitted: pick([true, false]),
    isLinked: pick([false, true]),
    launchDirectory: pick(["/project", "/project/app", "/project/web"]),
    looseners: many(3, pick(LOOSENERS), 1),
    pause: pick(["none", "prompt", "restart"]),
    breach: pick(BREACHES),
  },
  Effect.fnUntraced(function* ({ isCommitted, isLinked, launchDirectory, looseners, pause, breach: [file, text] }) {
    const project = testServices({ files: { ".git/HEAD": "", "/project/web/a.txt": "" }, launchDirectory });
    const { disk, warnings } = project;
    for (const [name, content] of Object.entries({ ...ledger, "contract.md": CONTRACT }))
      disk.write(`/project/${name}`, content);
    if (isLinked) {
      disk.remove("/project/app/lib/MODULE.md");
      disk.makeLink("/project/app/lib/MODULE.md", "../../contract.md");
    }
    if (isCommitted) project.repository.commit();
    const act = ({ input }: ScriptedCall) => {
      for (const [path, content] of Object.entries(input.changes ?? {})) {
        if (content === null) disk.remove(path);
        else disk.write(path, content);
      }
      return { text: "", isError: false };
    };
    const session = (...prompts: Array<Array<ScriptedCall>>) =>
      Effect.flatMap(makeAgent(project, act), (agent) => Effect.forEach(prompts, (calls) => agent.run(...calls))).pipe(
        Effect.provide(project.layer),
      );
    const knowing = (one: ScriptedCall) => (one.tool === "write" ? [read(String(one.input.path)), one] : [one]);
    const [first, last] = [looseners.flatMap(knowing), knowing(write(file, text))];

    if (pause === "restart") yield* session(first);
    const outcomes = yield* pause === "restart"
      ? session(last)
      : pause === "prompt"
        ? session(first, last)
        : session([...first, ...last]);
    if (disk.text(file) !== text) return expect(outcomes.flat().at(-1)?.text).toMatch(/^gate:/);
    expect(pause, "within one run, the starting contract holds").not.toBe("none");
    expect(warnings.join("\n")).toMatch(/broke the contract|changed during a call|git ignores the directory/);
  }),
  runs(200),
);
