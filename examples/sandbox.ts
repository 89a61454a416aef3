// An agent that works in a sandbox, where pi-belay reaches it only through two ports. All six parts act on its calls.
import assert from "node:assert/strict";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { posix } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { belayOn, gitOnSubprocess, nodeFiles, nodeSubprocess } from "pi-belay/layers";
import { Belay, Files, Subprocess, Undo } from "pi-belay/services";

// The sandbox. Here a scratch directory plays its root, and each request waits a moment. Yours would call its SDK.
const box = realpathSync(mkdtempSync(`${tmpdir()}/belay-sandbox-`));
const onHost = (path: string): string => box + path;
const inSandbox = (path: string): string => path.slice(box.length) || "/";
const remote = Effect.delay("1 millis");

const sandboxFiles = Layer.effect(
  Files,
  Effect.map(Effect.service(Files), (host) =>
    Files.of({
      stat: (path) => remote(host.stat(onHost(path))),
      lstat: (path) => remote(host.lstat(onHost(path))),
      stamps: (paths) => remote(host.stamps(paths.map(onHost))),
      realPath: (path) => remote(Effect.map(host.realPath(onHost(path)), inSandbox)),
      read: (path, range) => remote(host.read(onHost(path), range)),
      list: (path) => remote(host.list(onHost(path))),
      readLink: (path) => remote(host.readLink(onHost(path))),
      write: (path, bytes, options) => remote(host.write(onHost(path), bytes, options)),
      append: (path, bytes) => remote(host.append(onHost(path), bytes)),
      rename: (from, to) => remote(host.rename(onHost(from), onHost(to))),
      remove: (path) => remote(host.remove(onHost(path))),
      removeDirectory: (path) => remote(host.removeDirectory(onHost(path))),
      makeDirectory: (path, mode) => remote(host.makeDirectory(onHost(path), mode)),
      makeLink: (path, target) => remote(host.makeLink(onHost(path), target)),
      setMode: (path, mode) => remote(host.setMode(onHost(path), mode)),
      setOwner: (path, owner) => remote(host.setOwner(onHost(path), owner)),
    }),
  ),
).pipe(Layer.provide(nodeFiles));

const sandboxSubprocess = Layer.effect(
  Subprocess,
  Effect.map(Effect.service(Subprocess), (host) =>
    Subprocess.of({
      run: ({ program, args, directory, env = { PATH: process.env["PATH"] }, ...rest }) =>
        remote(
          host.run({
            ...rest,
            program: "env",
            args: [program, ...args],
            directory: onHost(directory),
            env: { ...env, PATH: `${onHost("/bin")}:${env["PATH"]}` },
          }),
        ),
    }),
  ),
).pipe(Layer.provide(nodeSubprocess));

const ports = Layer.provideMerge(gitOnSubprocess, Layer.mergeAll(sandboxFiles, sandboxSubprocess));

// What the sandbox holds. A script stands in for rtk, so that the example needs none installed.
const CONTENTS = {
  "/app/.pi/rules/cents.md": "---\nglobs: src/*.ts\n---\nPrices are in cents.\n",
  "/app/src/MODULE.md": "---\nvisible: [price]\n---\n",
  "/app/src/price.ts": "export const price = 100;\n",
  "/app/notes.txt": "The only copy.\n",
  "/app/clean.sh": "rm notes.txt\n",
  "/bin/rtk": `#!/bin/sh
case "$*" in
  --version) echo "rtk 0.40.0" ;;
  "rewrite -- ls src") echo "rtk ls src" ;;
  rewrite*) exit 1 ;;
  *) exec "$@" ;;
esac
`,
};

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const readText = (path: string) => Files.use((files) => Effect.map(files.read(path), decode));
const writeText = Effect.fnUntraced(function* (path: string, text: string) {
  const files = yield* Files;
  yield* files.makeDirectory(posix.dirname(path));
  yield* files.write(path, new TextEncoder().encode(text), { mode: path.startsWith("/bin/") ? 0o755 : 0o644 });
});

// The agent's three tools.
type Tool = "read" | "write" | "bash";
type Input = Readonly<Record<string, unknown>>;

const execute = Effect.fnUntraced(function* (tool: Tool, { path, content, command }: Input) {
  if (tool === "read") return yield* readText(`/app/${String(path)}`);
  if (tool === "write") return yield* Effect.as(writeText(`/app/${String(path)}`, String(content)), "Written.");
  const args = ["-c", String(command)];
  const { stdout } = yield* (yield* Subprocess).run({ program: "sh", args, directory: "/app", timeoutMs: 60_000 });
  return `$ ${String(command)}\n${decode(stdout)}`;
});

let calls = 0;

/** Gives what the model would be told. */
const call = Effect.fnUntraced(function* (tool: Tool, input: Input) {
  const belay = yield* Belay;
  const id = String(++calls);
  yield* belay.beginTurn();
  const verdict = yield* belay.beforeCall({ id, tool, input });
  if (verdict._tag === "Block") return verdict.reason;
  const text = yield* execute(tool, { ...input, ...verdict.replace });
  const added = yield* belay.afterCall(id, { text, isError: false });
  return text + (added.text ?? "");
});

function show(part: string, told: string, sign: RegExp): void {
  console.log(`> ${part}\n${told.trimEnd()}\n`);
  assert.match(told, sign, `${part} did not act`);
}

const agent = Effect.gen(function* () {
  const belay = yield* Belay;
  const run = yield* belay.beginRun("Raise the price, and tidy up");
  const path = "src/price.ts";
  const raised = "export const price = 200;\n";

  show("freshness", yield* call("write", { path, content: raised }), /^edit-guard: .*read/);
  show("rules", yield* call("read", { path }), /Prices are in cents/);
  show("gates", yield* call("write", { path, content: `${raised}export const margin = 1;\n` }), /^gate.*margin/s);
  show("rtk", yield* call("bash", { command: "ls src" }), /^\$ rtk ls src\n.*price\.ts/s);

  const readNotes = call("read", { path: "notes.txt" });
  yield* readNotes;
  yield* readNotes;
  show("loop breaker", yield* readNotes, /^edit-guard: /);

  yield* call("write", { path, content: raised });
  yield* call("bash", { command: "sh clean.sh" });
  yield* belay.endRun;
  const { lines } = yield* (yield* Undo).undo([run.id], { yes: true });
  show("checkpoints", lines.join("\n"), /notes\.txt.*price\.ts/s);
  for (const name of ["/app/notes.txt", "/app/src/price.ts"] as const)
    assert.equal(yield* readText(name), CONTENTS[name]);
});

const main = Effect.gen(function* () {
  for (const [path, text] of Object.entries(CONTENTS)) yield* writeText(path, text);
  yield* Effect.provide(agent, belayOn({ directory: "/app", home: "/home/agent" }));
});

await Effect.runPromise(Effect.provide(main, ports)).finally(() => rmSync(box, { recursive: true }));
