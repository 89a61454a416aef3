// The gates alone, driven as the pipeline drives them: on the test layers, or on a real directory with real git.
import { execFileSync, spawnSync } from "node:child_process";
import path from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as TestClock from "effect/testing/TestClock";
import { onTestFinished } from "vitest";
import { child, parent, resolve } from "../../src/domain/paths/paths.ts";
import type { ConfigInput } from "../../src/domain/settings/config-input.ts";
import { toBytes } from "../../src/domain/text/text.ts";
import type { Action } from "../../src/domain/call/tool-call.ts";
import { type NodeFoundation, nodeFoundation } from "../../src/layers/node/foundation.ts";
import { gitOnSubprocess } from "../../src/layers/git/git.ts";
import { nodeSourcePorts } from "../../src/layers/node/source-ports.ts";
import { type TestOptions, testFoundation } from "../../src/layers/testing/foundation.ts";
import { MemoryRepository } from "../../src/layers/testing/memory-git.ts";
import type { FileVersion } from "../../src/services/project/changed-file.ts";
import { Gates, gatesLayer } from "../../src/services/gates/gates.ts";
import { Inspector, inspectorLayer } from "../../src/services/gates/tree/inspector.ts";
import { Files } from "../../src/services/ports/files.ts";
import type { Git } from "../../src/services/ports/git.ts";
import { Hasher } from "../../src/services/ports/hasher.ts";
import { Shell, shellLayer } from "../../src/services/shell/shell.ts";
import { Sources, sourcesLayer } from "../../src/services/source/sources.ts";
import { scratchDirectory, writeFiles } from "./scratch.ts";
import { SLASH_NAMES } from "../../src/domain/host/command-names.ts";

export async function drive(root: string, base: Layer.Layer<NodeFoundation | Git>) {
  const parsed: Array<string> = [];
  const noting = (sources: Sources["Service"]): Sources["Service"] => ({
    ...sources,
    outline: (file, text) => Effect.suspend(() => (parsed.push(file), sources.outline(file, text))),
    sketch: (file, text) => Effect.suspend(() => (parsed.push(file), sources.sketch(file, text))),
  });
  const runtime = ManagedRuntime.make(
    Layer.mergeAll(gatesLayer, inspectorLayer, shellLayer).pipe(
      Layer.provide(Layer.provide(Layer.effect(Sources, Sources.useSync(noting)), sourcesLayer)),
      Layer.provide(nodeSourcePorts),
      Layer.provideMerge(base),
    ),
  );
  onTestFinished(() => runtime.dispose());
  const run = runtime.runPromise;
  const { gates, inspector, files, hasher, shell } = await run(
    Effect.all({ gates: Gates, inspector: Inspector, files: Files, hasher: Hasher, shell: Shell }),
  );

  const look = async (directory = root, found = new Map<string, FileVersion>()) => {
    for (const { name, kind } of await run(files.list(directory))) {
      const file = child(directory, name);
      if (kind === "directory" && name !== ".git") await look(file, found);
      if (kind !== "file" && kind !== "link") continue;
      const bytes = await run(kind === "file" ? files.read(file) : Effect.map(files.readLink(file), toBytes));
      found.set(file, { kind, blobId: hasher.blobId(bytes), bytes: Effect.succeed(bytes) });
    }
    return found;
  };

  const audited = async (action: Action, act: () => unknown) => {
    const before = await look();
    await run(gates.prepareAudit(action));
    await act();
    const after = await look();
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .map((file) => ({ path: file, before: before.get(file), after: after.get(file) }))
      .filter((change) => change.before?.blobId !== change.after?.blobId);
    return run(gates.audit({ id: "1", tool: "any", input: {}, action }, changes));
  };

  const targetOf = async (name: string) => {
    const named = resolve(root, name);
    return { named, path: await run(files.realPath(named)) };
  };
  const refusalOf = (check: ReturnType<typeof gates.checkWrites>) =>
    run(Effect.flatMap(check, (objection) => objection?.refuse() ?? Effect.undefined));
  const check = async (name: string, content = "") =>
    refusalOf(gates.checkWrites([{ target: await targetOf(name), result: Effect.succeed(content) }]));

  return {
    run,
    gates,
    inspector,
    /** The files that the gates asked to have parsed. */
    parsed,
    audited,
    targetOf,
    /** The refusal of a write, which is not made. */
    check,
    /** The refusal of a write, or the notice after it. */
    async write(name: string, content: string) {
      const refusal = await check(name, content);
      if (refusal !== undefined) return refusal;
      const target = await targetOf(name);
      const save = Effect.andThen(files.makeDirectory(parent(target.path)), files.write(target.path, toBytes(content)));
      return (await audited({ _tag: "Write", content, ...target }, () => run(save)))?.notice(undefined);
    },
    /** The refusal of a command, or the notice once `act` has done what the command does. */
    async shell(command: string, act: () => unknown = () => {}) {
      const script = await run(shell.read(command, root));
      const refusal = await refusalOf(gates.checkShell(command, script));
      return refusal ?? (await audited({ _tag: "Shell", command, directory: root, script }, act))?.notice(undefined);
    },
    reminder: () => run(gates.reminder),
  };
}

export async function gated(
  files: TestOptions["files"],
  gates: ConfigInput["gates"] = {},
  options: Omit<TestOptions, "files" | "settings"> = {},
) {
  const world = testFoundation({ files, settings: { gates }, ...options });
  const repository = new MemoryRepository(world.disk, world.root);
  if (files?.[".git/HEAD"] !== undefined) repository.commit();
  const driver = await drive(world.root, Layer.mergeAll(world.layer, repository.layer, TestClock.layer()));
  /** Changes files behind the gates' back; `null` removes. */
  const put = (changes: Record<string, string | null>) => {
    for (const [name, text] of Object.entries(changes)) {
      if (text === null) world.disk.remove(world.path(name));
      else world.disk.write(world.path(name), text);
    }
  };
  /** A script does it, which is given the paths. */
  const sneak = (changes: Record<string, string | null>) =>
    driver.shell(
      `./script ${Object.keys(changes)
        .map((name) => JSON.stringify(name))
        .join(" ")}`,
      () => put(changes),
    );
  return { ...world, ...driver, repository, put, sneak };
}

/** A real repository with these files in its first commit, on `main`. */
export function realRepository(files: Record<string, string>) {
  const root = scratchDirectory();
  const home = scratchDirectory();
  writeFiles(home, { ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n[gc]\nauto = 0\n" });
  const env = { PATH: `${path.dirname(process.execPath)}:${process.env.PATH}`, HOME: home, GIT_EDITOR: "true" };
  const sh = (command: string) => execFileSync("bash", ["-ec", command], { cwd: root, env, stdio: "pipe" }).toString();
  writeFiles(root, files);
  sh("git init -qb main; git add -A; git commit -qm first --allow-empty");
  const warnings: Array<string> = [];
  const user = { warn: (text: string) => Effect.sync(() => void warnings.push(text)), setStatus: () => Effect.void };
  const layer = Layer.provideMerge(
    gitOnSubprocess,
    nodeFoundation({ directory: root, home, variables: env, user, host: { commands: SLASH_NAMES } }),
  );
  return { root, home, env, sh, layer, warnings };
}

export async function gatedForReal(files: Record<string, string>) {
  const repository = realRepository(files);
  const { root, env, layer } = repository;
  const driver = await drive(root, layer);
  const bash = (command: string) => driver.shell(command, () => spawnSync("bash", ["-c", command], { cwd: root, env }));
  return { ...repository, ...driver, bash };
}

/** The lines of a refusal that name what is wrong. */
export const reasons = (text: string | undefined) =>
  (text ?? "").split("\n").flatMap((line) => (line.startsWith("- ") ? [line.slice(2)] : []));
