import fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as TestClock from "effect/testing/TestClock";
import { parseSync } from "oxc-parser";
import * as domain from "../../src/domain/index.ts";
import { settingsJsonSchema } from "../../src/domain/settings/json-schema.ts";
import * as layers from "../../src/layers/index.ts";
import * as promise from "../../src/layers/promise/index.ts";
import * as testing from "../../src/layers/testing/index.ts";
import * as services from "../../src/services/index.ts";
import { bash, read, write } from "../support/calls.ts";
import { markdown } from "../support/scratch.ts";

describe("the library", () => {
  it.each(["domain", "services", "layers", "layers/command", "layers/testing", "layers/promise"])(
    "has each value and type of %s in the manual",
    (entry) => {
      const textOf = (path: string) => fs.readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
      const exported = parseSync("index.ts", textOf(`src/${entry}/index.ts`)).module.staticExports;
      const names = exported.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name));
      const manual = textOf("docs/library.md") + textOf("docs/own-host.md");
      expect(names).not.toEqual([]);
      expect(names.filter((name) => !new RegExp(`\`${name}\\b`).test(manual))).toEqual([]);
    },
  );

  it("still exports each value of 0.2.0", () => {
    const released = [
      [domain, "applyExactEdits checkContract findLoops isMark readRule rewriteOutcome"],
      [services, "Belay FileError Files Git GitError Subagent Subprocess SubprocessError Undo"],
      [layers, "OptionsError belayOn gitOnSubprocess nodeBelay nodeFiles nodeSubprocess"],
      [testing, "ContractError filesContract gitContract subprocessContract testBelay"],
      [promise, "createBelay"],
    ] as const;
    for (const [entry, names] of released) expect(Object.keys(entry)).toEqual(expect.arrayContaining(names.split(" ")));
  });

  it("opens its manual with the shortest example, and runs each example that it links to", () => {
    const textOf = (path: string) => fs.readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
    const manual = textOf("docs/library.md");
    const linked = manual.match(/examples\/[\w-]+\.ts/g) ?? [];
    const [shortest] = linked.map(textOf).sort((a, b) => a.length - b.length);
    expect(shortest).toContain(/```ts\n(.*?)```/s.exec(manual)?.[1]);
    const run = JSON.parse(textOf("package.json")).scripts.examples.match(/examples\/\S+/g);
    expect(run.toSorted()).toEqual(linked.toSorted());
  });

  it.effect("carries verdicts and marks through JSON by their schemas", () =>
    Effect.gen(function* () {
      const belay = yield* services.Belay;
      const allowed = yield* belay.beforeCall({ id: "1", ...write("new.txt", "new\n") });
      const blocked = yield* belay.beforeCall({ id: "2", ...write("a.txt", "") });
      yield* belay.beforeCall({ id: "3", ...read("a.txt") });
      const { mark } = yield* belay.afterCall("3", { text: "a\n", isError: false });
      const sentAndReceived = <A>(schema: Schema.Codec<A>, value: A) => {
        const json = Schema.fromJsonString(Schema.toCodecJson(schema));
        return Schema.decodeSync(json)(Schema.encodeSync(json)(value));
      };
      expect([allowed._tag, blocked._tag, mark.files?.length]).toEqual(["Allow", "Block", 1]);
      for (const verdict of [allowed, blocked]) expect(sentAndReceived(domain.VerdictSchema, verdict)).toEqual(verdict);
      expect(sentAndReceived(domain.MarkSchema, mark)).toEqual(mark);
      for (const wrong of [{ version: 2 }, { version: 1, rules: [1] }, { version: 1, call: "1" }, null])
        expect([Schema.is(domain.MarkSchema)(wrong), domain.isMark(wrong)]).toEqual([false, false]);
    }).pipe(Effect.provide(testing.testBelay({ files: { "a.txt": "a\n" } }).layer)),
  );

  it.effect("fails with errors that catchTag tells apart", () => {
    const project = testing.testBelay();
    return Effect.gen(function* () {
      project.disk.intercept = (_, path) => {
        throw new services.FileError({ reason: "NoPermission", path, message: `${path}: no permission` });
      };
      const listing = services.Undo.use((undo) => undo.list([], true));
      expect(yield* Effect.catchTag(listing, "FileError", ({ reason }) => Effect.succeed(reason))).toBe("NoPermission");
    }).pipe(Effect.provide(project.layer));
  });

  it("decides purely", () => {
    const descriptor = markdown("readonly: [keys.ts]\nvisible: [pay]");
    expect(domain.checkContract(descriptor, { path: "keys.ts" }).violations).toEqual([
      { gate: "readonly", name: "keys.ts" },
    ]);
    expect(domain.checkContract(descriptor, { path: "a.ts", before: ["old"], after: ["old", "pay", "fee"] })).toEqual({
      violations: [{ gate: "export", name: "fee" }],
      warnings: [],
    });
    const matchesDeep = (name: string) =>
      Result.getOrThrow(domain.readRule(markdown("globs: *.ts", "Tabs."), name)).matches("a/b.ts");
    expect([matchesDeep("a.md"), matchesDeep("a.mdc")]).toEqual([false, true]);
    expect(domain.rewriteOutcome("ls", { code: 3, stdout: "rtk ls\n", stderr: "" })).toEqual({
      _tag: "rewritten",
      command: "rtk ls",
    });
    const same = { ...bash("ls"), result: "a" };
    expect(domain.findLoops([same, same, same, { ...write("a", ""), result: "", changed: true }, same])).toEqual([2]);
  });

  it.effect("runs one part alone", () =>
    Effect.gen(function* () {
      const files = { "src/MODULE.md": markdown("readonly: [a]"), "src/a": "", b: "" };
      const verdicts = (part: domain.Part) =>
        services.Belay.use((belay) =>
          Effect.forEach(["src/a", "b"], (path) => belay.beforeCall({ id: path, ...write(path, "x") })),
        ).pipe(
          Effect.map((all) => all.map(({ _tag }) => _tag)),
          Effect.provide(testing.testBelay({ files, parts: [part] }).layer),
        );
      expect(yield* Effect.forEach(["gates", "freshness", "loop"] as const, verdicts)).toEqual([
        ["Block", "Allow"],
        ["Block", "Block"],
        ["Allow", "Allow"],
      ]);
    }),
  );

  it.live("gives the test layer's programs a test clock", () =>
    Effect.gen(function* () {
      const running = (yield* services.Subprocess).run({
        program: "slow",
        args: [],
        directory: "/",
        timeoutMs: 3_600_000,
      });
      const fiber = yield* Effect.forkChild(Effect.flip(running));
      yield* TestClock.adjust("1 hour");
      expect((yield* Fiber.join(fiber)).reason).toBe("TimedOut");
    }).pipe(Effect.provide(testing.testBelay({ programs: { slow: () => "hang" } }).layer)),
  );

  it("publishes the JSON Schema of today's settings", () => {
    expect(JSON.parse(fs.readFileSync(new URL("../../settings.schema.json", import.meta.url), "utf8"))).toEqual(
      settingsJsonSchema(),
    );
  });
});
