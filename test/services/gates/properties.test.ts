import { expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { type Random, seeded } from "../../support/random.ts";
import { markdown } from "../../support/scratch.ts";

const NAMES = ["Ant", "Bee", "Cat", "Dog", "Eel"];
const library = (line: (name: string) => string) => NAMES.map(line).join("\n");

const LANGUAGES = {
  ts: {
    lines: (name: string) => [
      `export const ${name} = 1;`,
      `export type ${name} = 1;`,
      `import { ${name} as x${name} } from "../lib/all.ts";`,
    ],
    inert: (code: string) => [`// ${code}`, `/*\n${code}\n*/`, `void \`\n${code}\n\`;`],
  },
  py: {
    lines: (name: string) => [`class ${name}: ...`, `${name} = 1`, `from lib.all import ${name} as _${name}`],
    inert: (code: string) => [`# ${code}`, `"""\n${code}\n"""`],
  },
  rs: {
    lines: (name: string) => [`pub struct ${name};`, `pub(crate) fn ${name}() {}`, `use crate::lib::${name} as _;`],
    inert: (code: string) => [`// ${code}`, `/*\n${code}\n*/`, `const _: &str = r#"\n${code}\n"#;`],
  },
};
const files = {
  "Cargo.toml": '[package]\nname = "zoo"\n',
  "src/main.rs": "mod lib;\nmod app;",
  "src/lib/all.ts": library((name) => `export let ${name};`),
  "src/lib/all.py": library((name) => `${name} = 1`),
  "src/lib/mod.rs": library((name) => `pub struct ${name};`),
};
const someNames = (random: Random) => NAMES.filter(() => random.chance(0.4));
const contracts = (own: Array<string>, theirs: Array<string>) => ({
  "src/app/MODULE.md": markdown(`visible: [${own.join()}]`),
  "src/lib/MODULE.md": markdown(`visible: [${theirs.join()}]`),
});

it.each(Object.entries(LANGUAGES))("keeps the laws of the gates in %s", async (extension, { lines, inert }) => {
  const random = seeded(5);
  const project = await gated(files);
  const path = `src/app/mod.${extension}`;
  const line = () => random.pick(lines(random.pick(NAMES)));
  const verdict = async (source: Array<string>) =>
    reasons(await project.check(path, source.join("\n"))).map((reason) => /(?:export|import) \w+/.exec(reason)?.[0]);
  const refused = new Set<string | undefined>();

  for (let round = 0; round < 60; round++) {
    const own = someNames(random);
    const theirs = someNames(random);
    const before = random.many(3, line);
    const after = random.many(5, line);
    project.put({ ...contracts(own, theirs), [path]: before.join("\n") });
    expect(await verdict(before), "an unchanged file never violates").toEqual([]);

    const found = await verdict(after);
    const padded = after.toSpliced(random.below(after.length + 1), 0, random.pick(inert(line())));
    expect(await verdict(padded), "a comment or a string changes no verdict").toEqual(found);

    project.put(contracts([...own, ...someNames(random)], [...theirs, ...someNames(random)]));
    expect(found, "listing more names never blocks more").toEqual(expect.arrayContaining(await verdict(after)));

    const broken = [...before, "(", ...after];
    project.put({ [path]: broken.join("\n") });
    expect(await verdict(broken), "nor does an unchanged file that does not parse").toEqual([]);
    for (const reason of found) refused.add(reason?.split(" ")[0]);
  }
  expect(refused).toEqual(new Set(["export", "import"]));
});
