import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { readDescriptor } from "../../../src/domain/gates/descriptor.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { Checkpoints } from "../../../src/services/checkpoints/checkpoints.ts";
import { Inspector } from "../../../src/services/gates/tree/inspector.ts";
import { allowLastRefused } from "../../../src/services/pipeline/users-yes.ts";
import type { Dialogs } from "../../../src/services/ports/user.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";
import { bash, edit, read, write } from "../../support/calls.ts";
import { errors, play } from "../../support/scene.ts";
import { markdown } from "../../support/scratch.ts";

const PAY = markdown("visible: [charge]\nreadonly: [rates.json, locked.ts]", "Payments.");
const files = { "src/pay/MODULE.md": PAY, "src/pay/rates.json": "1\n", "src/pay/locked.ts": "" };
const refund = write("src/pay/refund.ts", "export const refund = 1;\n");
const rates = (text: string) => write("src/pay/rates.json", text);
const [ONCE, ADD] = ["Allow once", "Add to the contract"];

/** The user gives these answers in turn, and then none. */
function answering(...answers: Array<string | (() => string)>) {
  const asked: Array<string> = [];
  const dialogs: Dialogs = {
    confirm: () => Effect.succeed(false),
    choose: ({ title, lines }, options) =>
      Effect.sync(() => {
        asked.push([title, ...lines, options.join(" | ")].join("\n"));
        const answer = answers.shift();
        return typeof answer === "function" ? answer() : answer;
      }),
  };
  return { asked, dialogs };
}

describe("the dialog", () => {
  it.effect("comes when the model insists, and its entry is undone with the run", () => {
    const { asked, dialogs } = answering(ADD);
    return play({ files, dialogs }, function* ({ run, runs: ids, disk, path }) {
      const [first, second] = yield* run(refund, refund);
      expect(first.text).toContain("Rethink the design first. If the task cannot be done without this change, send");
      expect(second).toEqual({ isError: false, text: "Done." });
      expect(asked.join().split("\n")).toEqual([
        "Let the agent break the contract of src/pay/MODULE.md?",
        "> Payments.",
        "- exports refund: not in visible",
        "The change adds 1 line to src/pay/refund.ts and removes 0.",
        '"Add to the contract" adds refund to visible.',
        "Refuse | Allow once | Add to the contract",
      ]);
      expect(disk.text(path("src/pay/MODULE.md"))).toBe(PAY.replace("charge", "charge, refund"));
      yield* (yield* Checkpoints).undo({ runs: ids }, { yes: true });
      expect([disk.text(path("src/pay/MODULE.md")), disk.text(path("src/pay/refund.ts"))]).toEqual([PAY, undefined]);
    });
  });

  it.effect.each([
    ["interface: index.ts", "interface: [index.ts, { path: card.ts, name: a }]", "adds a of card.ts to interface"],
    [
      "imports: { deny: [../pay] }",
      'imports: { deny: [../pay, "!../pay/card.ts"] }',
      "adds !../pay/card.ts to imports.deny",
    ],
    [
      "imports: { deny: [../pay], allow: [] }",
      "imports: { deny: [../pay], allow: [../pay/card.ts] }",
      "adds ../pay/card.ts to imports.allow",
    ],
    [
      "imports: { deny: [../pay/card.ts, ../pay/vault.ts] }",
      "imports: { deny: [../pay/vault.ts] }",
      "removes ../pay/card.ts from imports.deny",
    ],
  ] as const)("offers a lasting yes under %j", ([before, after, offer]) => {
    const { asked, dialogs } = answering(ADD);
    const descriptor = before.startsWith("interface") ? "src/pay/MODULE.md" : "src/app/MODULE.md";
    const code = { "src/pay/index.ts": "", "src/pay/card.ts": "export let a;", "src/pay/vault.ts": "export let a;" };
    const taking = (file: string) => write(`src/app/${file}`, `import { a } from "../pay/${file}";`);
    return play({ files: { ...code, [descriptor]: markdown(before) }, dialogs }, function* ({ run, disk, path }) {
      expect(errors(yield* run(taking("card.ts"), taking("card.ts"), taking("vault.ts")))).toEqual([true, false, true]);
      expect(asked.join()).toContain(`"Add to the contract" ${offer}.`);
      expect(disk.text(path(descriptor))).toBe(markdown(after));
      expect((yield* (yield* Inspector).check()).violations).toEqual([]);
    });
  });

  it.effect("waits until the model has seen the refusal, and after a no for the next run", () => {
    const { asked, dialogs } = answering("Refuse", ONCE);
    return play({ files, dialogs }, function* ({ run }) {
      yield* run(read("src/pay/rates.json"), [rates("2"), rates("3")]);
      expect(asked).toEqual([]);
      for (const { text } of yield* run(rates("2"), rates("3"))) expect(text).toContain("so the refusal stands");
      expect(asked).toEqual([expect.stringMatching(/\nRefuse \| Allow once$/)]);
      expect(errors(yield* run(rates("2"), rates("3")))).toEqual([false, true]);
    });
  });

  it.effect("keeps the yes while a later step refuses, which judges the file as it is after the answer", () => {
    let meanwhile = () => {};
    const { asked, dialogs } = answering(() => (meanwhile(), ONCE));
    return play({ files, dialogs }, function* ({ run, disk, path }) {
      meanwhile = () => disk.write(path("src/pay/rates.json"), "the user's\n");
      const typo = edit("src/pay/rates.json", "absent", "2");
      const [, , stale, failed, retry] = yield* run(
        read("src/pay/rates.json"),
        rates("2"),
        rates("2"),
        typo,
        rates("2"),
      );
      expect([stale.text, failed.text]).toEqual([expect.stringMatching(/^edit-guard: .*the user's/s), "Not found."]);
      expect([retry, asked.length]).toEqual([{ isError: false, text: "Done." }, 1]);
    });
  });

  it.effect("adds to the descriptor as the user has left it meanwhile, and says when it cannot", () => {
    let meanwhile = () => {};
    const { dialogs } = answering(() => (meanwhile(), ADD), ADD);
    return play({ files, dialogs }, function* ({ run, disk, path, warnings }) {
      const descriptor = path("src/pay/MODULE.md");
      meanwhile = () => disk.write(descriptor, markdown("visible: [mine]"));
      yield* run(refund, refund);
      expect(disk.text(descriptor)).toBe(markdown("visible: [mine, refund]"));
      disk.intercept = (operation, file) => {
        if (operation === "write" && file === descriptor) throw fileError("NoPermission", file, "permission denied");
      };
      const leak = write("src/pay/leak.ts", "export let leak;");
      expect(errors(yield* run(leak, leak))).toEqual([true, true]);
      expect(warnings).toContain(`gate: could not add to the contract: ${descriptor}: permission denied`);
    });
  });

  it.effect("shows an edit of a descriptor at once, and the yes is to that edit alone", () => {
    const { asked, dialogs } = answering(ONCE, "Refuse");
    return play({ files, dialogs }, function* ({ run, disk, path }) {
      const add = (names: string) => edit("src/pay/MODULE.md", "charge", `charge, ${names}`);
      const outcomes = yield* run(add("refund"), read("src/pay/MODULE.md"), add("everything"), add("refund"));
      expect(errors(outcomes)).toEqual([true, false, true, false]);
      expect(asked[0]).toContain("  - visible: [charge]\n  + visible: [charge, refund]");
      expect([disk.text(path("src/pay/MODULE.md")), outcomes[3].text]).toEqual([
        PAY.replace("charge", "charge, refund"),
        "Done.",
      ]);
    });
  });

  it.effect("lets a command do what was allowed, and the audit takes back the rest", () => {
    const { dialogs } = answering(ONCE);
    let act = () => {};
    const others = () => (act(), { text: "", isError: false });
    const settings = { gates: { shell: "revert" } } as const;
    return play({ files, dialogs, others, settings }, function* ({ run, disk, path }) {
      act = () => ["rates.json", "locked.ts"].forEach((name) => disk.write(path(`src/pay/${name}`), "2\n"));
      const command = bash("./update > src/pay/rates.json");
      const [, { text }] = yield* run(command, command);
      expect(text).not.toContain("rates.json");
      expect(["rates.json", "locked.ts"].map((name) => disk.text(path(`src/pay/${name}`)))).toEqual(["2\n", ""]);
    });
  });

  it.effect.each([
    [{ ask: false }, false],
    [{}, true],
  ] as const)("is not shown with %j, remote: %s", ([settings, isRemote]) => {
    const { asked, dialogs } = answering(ONCE);
    return play({ files, settings, dialogs: { ...dialogs, isRemote } }, function* ({ run }) {
      for (const { text } of yield* run(refund, refund))
        expect(text).toContain("put the trade-off to the user, who can let it through with /gates allow.");
      expect(asked).toEqual([]);
    });
  });
});

describe("the command", () => {
  it.effect("lets one call through, with those violations and no others", () =>
    play({ files }, function* ({ run }) {
      const locked = (text: string) => write("src/pay/locked.ts", text);
      yield* run(read("src/pay/locked.ts"), locked("let a;"));
      expect((yield* allowLastRefused(true))[0]).toContain("nothing was added");
      yield* allowLastRefused(false);
      const outcomes = yield* run(rates("2"), locked("export let a;"), locked("let a;"), locked("let b;"));
      expect(errors(outcomes)).toEqual([true, true, false, true]);
    }),
  );

  it.effect.each([
    ["a.ts", 'import "@acme/ui/button"; import "../lib/x.js";', '"@acme/ui/button", ../lib/x.ts'],
    ["a.py", "from os import path", "os.path"],
    ["a.rs", "use std::fs;", "std::fs"],
  ] as const)("adds no more than what %s imports", ([name, text, entries]) => {
    const project = { "src/app/MODULE.md": markdown("imports:\n  allow: [zod]"), "src/lib/x.ts": "" };
    return play({ files: project }, function* ({ run, disk, path }) {
      yield* run(write(`src/app/${name}`, text));
      yield* allowLastRefused(true);
      expect(disk.text(path("src/app/MODULE.md"))).toBe(markdown(`imports:\n  allow: [zod, ${entries}]`));
      expect(errors(yield* run(write(`src/app/${name}`, text)))).toEqual([false]);
    });
  });
});

const STYLES = [
  (key: string) => `${key}: [old] # why`,
  (key: string) => `${key.toUpperCase()}: []`,
  (key: string) => `${key}: [\n      old # é\n    ]`,
  (key: string) => `${key}:\n    # first\n    - "old"\n    # last`,
  (key: string) => `${key}: old`,
  (key: string) => `${key}: 'old, older'`,
  (key: string) => `${key}: >\n      old`,
];
const SAVINGS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\uFEFF${text}`),
  (text: string) => Buffer.from(text, "latin1"),
  (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
];
const NAMES = ["one", "größe", "True", "$x"];

function isSubsequence(part: Uint8Array, whole: Uint8Array) {
  return whole.reduce((found, byte) => found + Number(part[found] === byte), 0) === part.length;
}

it.effect.prop(
  '"Add to the contract" lets the change pass, opens no other name, and keeps every byte',
  {
    style: pick(STYLES),
    save: pick(SAVINGS),
    lineEnd: pick(["\n", "\r\n", "\r"]),
    outer: pick(["visible", "exposes"]),
    exported: many(2, pick(NAMES)),
    imported: many(2, pick(NAMES)),
    packages: many(2, pick(["zod", "@acme/ui", "node:fs"]), 1),
  },
  ({ style, save, lineEnd, outer, exported, imported, packages }) => {
    const saved = (yaml: string) =>
      new Uint8Array(save(`\n---\n# Café\n${yaml}\nsealed: x\n---\nÉté.\n`.replaceAll("\n", lineEnd)));
    const descriptors = {
      "src/app/MODULE.md": saved(`${style("visible")}\nimports:\n  deny: left\n  ${style("allow")}`),
      "src/lib/MODULE.md": saved(style(outer)),
      "src/lib/deep/MODULE.md": saved(style("exposes")),
    };
    const [mine, theirs] = [[...new Set(exported)], [...new Set(imported)]];
    const change = write(
      "src/app/a.ts",
      [
        ...mine.map((name) => `export let ${name};`),
        ...theirs.map((name) => `import { ${name} as _${name} } from "../lib/deep/all.ts";`),
        ...packages.map((name) => `import "${name}";`),
      ].join("\n"),
    );
    const wanted = [
      [...mine, ...new Set(packages), ...(theirs.length > 0 ? ["../lib/deep/all.ts"] : [])],
      theirs,
      theirs,
    ];
    const entries = (bytes: Uint8Array) => {
      const { visible = [], exposes = [], allow = [] } = readDescriptor(bytes).contract;
      return [...visible, ...exposes, ...allow].map(({ text }) => text);
    };
    const project = { ...descriptors, "src/lib/deep/all.ts": `export let ${NAMES.join()};` };
    return play({ files: project, dialogs: answering(ADD).dialogs }, function* ({ run, disk, path }) {
      const [refused, passed] = yield* run(change, change);
      expect([refused.isError, passed]).toEqual([true, { isError: false, text: "Done." }]);
      for (const [index, [name, before]] of Object.entries(descriptors).entries()) {
        const node = disk.node(path(name));
        const after = node?.kind === "file" ? node.bytes : new Uint8Array();
        expect(entries(after).sort()).toEqual([...entries(before), ...wanted[index]!].sort());
        expect(isSubsequence(before, after), name).toBe(true);
        expect(readDescriptor(after)).toMatchObject({ prose: readDescriptor(before).prose, flaws: [] });
      }
    });
  },
  runs(60),
);
