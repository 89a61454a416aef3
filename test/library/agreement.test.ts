// One conversation on each of the three layers. All that the model and the user are told must be the same.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { belayOn, gitOnSubprocess, nodeBelay, nodeFiles, nodeSubprocess } from "../../src/layers/index.ts";
import { testBelay } from "../../src/layers/testing/index.ts";
import { Belay, Undo } from "../../src/services/index.ts";
import { bash, read, type ScriptedCall, write } from "../support/calls.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const FILES = {
  ".gitignore": "out\n",
  ".pi/rules/money.md": markdown("globs: src/*.ts", "Count cents."),
  "out/built.js": "built",
  "src/MODULE.md": markdown("readonly: [keys.txt]\nvisible: [a]"),
  "src/a.ts": "export const a = 1;\n",
  "src/keys.txt": "keys\n",
  "src/.gitignore": "*.log\n",
  "src/a.log": "",
  "notes.txt": "one\n",
  "run.sh": "true\n",
};

interface Hands {
  write(path: string, text: string): void;
  remove(path: string): void;
  setMode(path: string, mode: number): void;
  commit(name: string): void;
  checkout(name: string): void;
}

const converse = Effect.fnUntraced(function* (hands: Hands) {
  const belay = yield* Belay;
  const undo = yield* Undo;
  const told: Array<unknown> = [];
  const call = Effect.fnUntraced(function* (asked: ScriptedCall, act = () => {}, text = "") {
    yield* belay.beginTurn();
    const verdict = yield* belay.beforeCall({ id: "1", ...asked });
    if (verdict._tag === "Block") return told.push(verdict.reason);
    act();
    return told.push((yield* belay.afterCall("1", { text, isError: false })).text);
  });
  const { id, sections } = yield* belay.beginRun("prompt");
  yield* call(write("notes.txt", "unread"));
  yield* call(read("src/a.ts"), undefined, FILES["src/a.ts"]);
  yield* call(write("src/a.ts", "export const b = 1;\n"));
  yield* call(bash("git checkout other"), () => hands.checkout("other"));
  yield* call(bash("make"), () => {
    hands.write("out/built.js", "built again");
    hands.write("src/keys.txt", "stolen\n");
    hands.write("src/a.log", "logged");
    hands.setMode("run.sh", 0o755);
    hands.remove("notes.txt");
  });
  for (let times = 0; times < 4; times++) yield* call(bash("ls"));
  told.push(sections, yield* belay.reminder);
  yield* belay.endRun;
  const { status, lines, note } = yield* undo.undo([id], { yes: true });
  const commits: ReadonlyArray<string> = lines.join().match(/\b[\da-f]{8,10}\b/g) ?? [];
  return [
    ...told,
    status,
    // The git in memory keeps no states, so it offers no `--git`.
    lines
      .filter((line) => !line.includes("--git"))
      .map((line) => line.replace(/\b[\da-f]{8,10}\b/g, (one) => `#${commits.indexOf(one)}`)),
    note,
  ];
});

/** Two commits that differ in a readonly file, with the first checked out. */
function prepare(hands: Hands): Hands {
  hands.commit("first");
  hands.write("src/keys.txt", "other keys\n");
  hands.commit("other");
  hands.checkout("first");
  return hands;
}

function onDisk() {
  const directory = scratchDirectory();
  const home = scratchDirectory();
  const variables = { PATH: "/usr/bin:/bin:/usr/local/bin", HOME: home };
  const git = (...args: Array<string>) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
      cwd: directory,
      env: variables,
      stdio: "pipe",
    });
  writeFiles(directory, FILES);
  git("init");
  const hands = prepare({
    write: (path, text) => writeFiles(directory, { [path]: text }),
    remove: (path) => fs.rmSync(`${directory}/${path}`),
    setMode: (path, mode) => fs.chmodSync(`${directory}/${path}`, mode),
    commit: (name) => [git("add", "-A"), git("commit", "-m", name), git("tag", name)],
    checkout: (name) => git("checkout", name),
  });
  const user = { warn: () => Effect.void, setStatus: () => Effect.void };
  return { hands, options: { directory, home, variables, user, settings: { rtk: { enabled: false } } } };
}

it.live("testBelay and belayOn tell what nodeBelay tells", () =>
  Effect.gen(function* () {
    const first = onDisk();
    const onNode = yield* Effect.provide(converse(first.hands), nodeBelay(first.options));
    expect(onNode).toContain("done");

    const { disk, path, repository, layer } = testBelay({ files: FILES });
    const inMemory = prepare({
      write: (name, text) => disk.write(path(name), text),
      remove: (name) => disk.remove(path(name)),
      setMode: (name, mode) => disk.setMode(path(name), mode),
      commit: (name) => repository.commit(name),
      checkout: (name) => repository.checkout(name),
    });
    expect(yield* Effect.provide(converse(inMemory), layer)).toEqual(onNode);

    const second = onDisk();
    const ports = Layer.provideMerge(gitOnSubprocess, Layer.merge(nodeFiles, nodeSubprocess));
    expect(yield* Effect.provide(converse(second.hands), Layer.provide(belayOn(second.options), ports))).toEqual(
      onNode,
    );
  }),
);
