// An edit that changes no import and no export is passed without resolving any. That must hide nothing.
import { expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const bank = {
  "src/bank/MODULE.md": markdown("exposes: [post]"),
  "src/bank/book.ts": "export let post, rows;\n",
};
const OLD_BREACH = 'import { rows } from "./bank/book.ts";\n';
const refused = (text: string | undefined) =>
  reasons(text).map((line) => /the (?:new export|import) (\S+)/.exec(line)?.[1]);

it("resolves nothing for an edit that only moves the imports to other lines", async () => {
  const project = await gated({ ...bank, "src/a.ts": OLD_BREACH });
  expect(await project.write("src/a.ts", `${OLD_BREACH}// one\n`)).toBeUndefined();
  project.parsed.length = 0;
  expect(await project.write("src/a.ts", `// two\n${OLD_BREACH}`)).toBeUndefined();
  // An old breach is otherwise excused by parsing the earlier version too.
  expect(project.parsed).toEqual([project.path("src/a.ts")]);
});

it("sees a new member of a namespace that was imported all along", async () => {
  const project = await gated(bank);
  const start = 'import * as book from "./bank/book.ts";\nbook.post;\n';
  expect(await project.write("src/a.ts", start)).toBeUndefined();
  expect(refused(await project.write("src/a.ts", `${start}book.rows;\n`))).toEqual(["rows"]);
});

it("refuses to bring back what the user has taken out since the last edit", async () => {
  const project = await gated({ ...bank, "src/a.ts": OLD_BREACH });
  expect(await project.write("src/a.ts", `${OLD_BREACH}// one\n`)).toBeUndefined();
  project.put({ "src/a.ts": "// one\n" });
  expect(refused(await project.write("src/a.ts", `${OLD_BREACH}// two\n`))).toEqual(["rows"]);
});

it("judges a file whose imports are the same in the light of the others that changed with it", async () => {
  const barrel = 'export * from "./bank/open.ts";\n';
  const project = await gated({ ...bank, "src/bank/open.ts": "export let post;\n" });
  expect(await project.write("src/a.ts", barrel)).toBeUndefined();
  const notice = await project.sneak({
    "src/a.ts": `${barrel}// one\n`,
    "src/bank/open.ts": "export let post, key;\n",
  });
  expect(notice).toContain("src/a.ts:1: the import key");
});
