// Each way to install, outside the checkout, through to a refused edit and an undo in real pi.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { bash, edit, read } from "../support/calls.ts";
import { copyOfCheckout, megabytesOf, npmInstall, pack, piInstall, sh } from "../support/package.ts";
import { CHECKOUT, scratchEnvironment, startPiProcess } from "../support/pi-process.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const shared = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-install-")));
const repository = path.join(shared, "owner/pi-belay.git");
let tarball = "";

beforeAll(() => {
  tarball = pack(shared);
  // A repository of the working tree as it stands, committed or not.
  const git = (...args: Array<string>) => sh(CHECKOUT, "git", [`--git-dir=${repository}`, ...args]);
  sh(shared, "git", ["init", "-q", "--bare", repository]);
  git(`--work-tree=${CHECKOUT}`, "add", "-A");
  git(
    `--work-tree=${CHECKOUT}`,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "-qm",
    "all",
  );
  git("update-server-info");
});
afterAll(() => fs.rmSync(shared, { recursive: true, force: true }));

function copyOfShop(home: string): string {
  fs.cpSync(path.join(CHECKOUT, "examples/shop"), path.join(home, "shop"), { recursive: true });
  return path.join(home, "shop");
}

async function expectToWorkInPi(home: string, extensions: ReadonlyArray<string>) {
  const directory = copyOfShop(home);
  const pi = await startPiProcess({ directory, home, extensions });
  onTestFinished(() => pi.stop());
  const file = "src/pay/charge.ts";
  const [looked, refused] = await pi.run("Go on.", [
    read(file),
    edit(file, "function fee", "export function fee"),
    bash("rm src/cart.ts"),
  ]);
  expect(looked?.text).toContain("whole cents");
  expect(refused).toEqual({ isError: true, text: expect.stringMatching(/^gate: [^]*fee/) });
  expect([pi.shown, fs.existsSync(path.join(directory, "src/cart.ts"))]).toEqual([[], false]);
  await pi.command("/undo");
  expect(fs.existsSync(path.join(directory, "src/cart.ts"))).toBe(true);
  expect(await pi.commandNames()).toEqual(expect.arrayContaining(["undo", "extract-rules", "skill:belay"]));
}

/** A refusal, and the undo of a command, which takes the threads and git. */
function expectPromiseToWork(app: string) {
  const shop = copyOfShop(scratchDirectory());
  sh(shop, "git", ["init", "-q"]);
  const program = `
    import fs from "node:fs";
    import { createBelay } from "pi-belay/promise";
    const directory = process.argv[1];
    const user = { warn: (text) => console.log(text) };
    const belay = await createBelay({ directory, home: directory + "/..", variables: { PATH: process.env.PATH }, user });
    const run = await belay.beginRun("Go on.");
    const { reason } = await belay.beforeCall({ id: "1", tool: "write", input: { path: "src/pay/rates.ts", content: "" } });
    await belay.beforeCall({ id: "2", tool: "bash", input: { command: "make clean" } });
    fs.rmSync(directory + "/src/cart.ts");
    await belay.afterCall("2", { text: "", isError: false });
    await belay.endRun();
    console.log((await belay.undo([run.id], { yes: true })).status, reason);
    await belay.close();`;
  const [warning, result] = sh(app, process.execPath, ["--input-type=module", "-e", program, shop]).split("\n");
  expect(warning).toContain("your uncommitted work in src/cart.ts");
  expect(result).toMatch(/^done gate: /);
  expect(fs.existsSync(path.join(shop, "src/cart.ts"))).toBe(true);
}

it.each(["the tarball", "a git URL"])(
  "npm install of %s gives the extension, the command and the typed library",
  async (route) => {
    const home = scratchDirectory();
    const app = path.join(home, "app");
    npmInstall(app, route === "the tarball" ? tarball : `git+file://${repository}`);
    expect(fs.existsSync(path.join(app, "node_modules/@earendil-works"))).toBe(false);
    await expectToWorkInPi(home, [path.join(app, "node_modules/pi-belay")]);
    expect(
      sh(path.join(home, "shop"), path.join(app, "node_modules/.bin/belay"), ["explain", "src/pay/rates.ts"]),
    ).toMatch(/readonly/i);

    const examples = ["one-tool.ts", "effect-ai.ts", "platform.ts", "agent-loop.ts", "sandbox.ts", "property-test.ts"];
    for (const name of examples) fs.copyFileSync(path.join(CHECKOUT, "examples", name), path.join(app, name));
    expect(examples.map((name) => sh(app, process.execPath, [name]))).toEqual([
      ...examples.slice(0, 4).map(() => expect.stringContaining("> undo")),
      expect.stringContaining("> checkpoints"),
      expect.stringContaining("held"),
    ]);
    const types = ["--typeRoots", path.join(CHECKOUT, "node_modules/@types"), "--types", "node"];
    sh(app, path.join(CHECKOUT, "node_modules/.bin/tsc"), [
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      ...types,
      ...examples,
    ]);
  },
);

function hostWith(effect: string): string {
  const app = path.join(scratchDirectory(), "app");
  npmInstall(app, "--save-exact", `effect@${effect}`, tarball);
  for (const name of ["agent-loop.ts", "property-test.ts"])
    fs.copyFileSync(path.join(CHECKOUT, "examples", name), path.join(app, name));
  return app;
}

it("shares the host's own effect 4.2.x", () => {
  const app = hostWith("4.2.0");
  expect(fs.globSync("**/node_modules/effect/package.json", { cwd: app })).toHaveLength(1);
  expect(sh(app, process.execPath, ["agent-loop.ts"])).toContain("> undo");
  expect(sh(app, process.execPath, ["property-test.ts"])).toContain("held");
  const program = `
    import * as Effect from "effect/Effect";
    import { nodeSubprocess } from "pi-belay/layers";
    import { subprocessContract } from "pi-belay/testing";
    for (const check of subprocessContract) await Effect.runPromise(Effect.provide(check.run(process.cwd()), nodeSubprocess));
    console.log("kept");`;
  expect(sh(app, process.execPath, ["--input-type=module", "-e", program])).toContain("kept");
});

it("says that the host's effect does not fit, and /promise works all the same", () => {
  const app = hostWith("4.1.7");
  expect(() => sh(app, process.execPath, ["agent-loop.ts"])).toThrow(
    "pi-belay needs effect 4.2.x, and this program has effect 4.1.7",
  );
  expectPromiseToWork(app);
});

it("pi install of the tarball takes at most 50 MB, and the extension, the command and /promise need no effect", async () => {
  const home = scratchDirectory();
  await piInstall(home, `npm:pi-belay@file:${tarball}`);
  const installed = path.join(home, ".pi/agent/npm");
  expect(megabytesOf(installed)).toBeLessThanOrEqual(50);
  expect(fs.globSync("**/node_modules/effect/package.json", { cwd: installed })).toEqual([]);
  await expectToWorkInPi(home, []);
  expectPromiseToWork(installed);

  const project = scratchDirectory();
  writeFiles(project, { "src/MODULE.md": markdown("visible: []"), "src/a.go": "package a\nfunc Open() {}\n" });
  const belay = path.join(installed, "node_modules/.bin/belay");
  expect(sh(project, belay, ["check"], scratchEnvironment(home))).toContain("Open");
});

it("carries the licence of each package in its bundles", () => {
  const licences = sh(shared, "tar", ["-tf", tarball]).match(/(?<=dist\/bundle\/licences\/).+(?=@)/g);
  expect(licences).toEqual(expect.arrayContaining(["effect", "@effect+platform-node-shared", "unbash", "yaml"]));
  expect(
    sh(shared, "tar", ["-xOf", tarball, `package/dist/bundle/licences/yaml@${manifest.dependencies.yaml}.txt`]),
  ).toBe(fs.readFileSync(path.join(CHECKOUT, "node_modules/yaml/LICENSE"), "utf8"));
});

it("belay install works from a global install of the tarball", () => {
  const home = scratchDirectory();
  sh(home, "npm", ["install", "--global", "--prefix", home, "--no-audit", "--no-fund", "--prefer-offline", tarball]);
  const shop = copyOfShop(home);
  for (const host of ["claude", "opencode"])
    expect(sh(shop, path.join(home, "bin/belay"), ["install", host], scratchEnvironment(home))).toContain("is guarded");
});

it("pi install of a git URL", async () => {
  const server = createServer((request, response) => {
    const file = path.join(shared, new URL(request.url ?? "", "http://localhost").pathname);
    fs.readFile(file, (error, bytes) => response.writeHead(error === null ? 200 : 404).end(bytes));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const address = server.address();
  const home = scratchDirectory();
  await piInstall(home, `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}/owner/pi-belay.git`);
  await expectToWorkInPi(home, []);
});

it("pi install of the checkout", async () => {
  const home = scratchDirectory();
  await piInstall(home, CHECKOUT);
  await expectToWorkInPi(home, []);
});

it("pi -e of the checkout", () => expectToWorkInPi(scratchDirectory(), [CHECKOUT]));

it("a clone runs its build until the source changes", async () => {
  const home = scratchDirectory();
  const clone = copyOfCheckout(path.join(home, "clone"));
  sh(clone, "npm", ["run", "build"]);
  const signed = (file: string) =>
    fs.appendFileSync(path.join(clone, file), `\nprocess.getBuiltinModule("fs").writeFileSync("ran", "${file}");`);
  const whatRuns = async () => {
    await (await startPiProcess({ directory: home, home, extensions: [clone], withoutModel: true })).stop();
    return fs.readFileSync(path.join(home, "ran"), "utf8");
  };
  signed("dist/bundle/extension.js");
  expect(await whatRuns()).toBe("dist/bundle/extension.js");
  signed("src/domain/text/text.ts");
  expect(await whatRuns()).toBe("src/domain/text/text.ts");
});
