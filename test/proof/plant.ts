// Gives a module a name of its own, and has an outsider import it.
import fs from "node:fs";
import path from "node:path";

const LANGUAGES = {
  script: /(?<!\.d)\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  python: /\.py$/,
  go: /\.go$/,
  rust: /\.rs$/,
  jvm: /(?<!-info)\.(?:java|kt|scala)$/,
};

function nearest(file: string, name: string): string {
  let directory = path.dirname(file);
  while (!fs.existsSync(path.join(directory, name)) && directory !== path.dirname(directory))
    directory = path.dirname(directory);
  return directory;
}

const captured = (file: string, pattern: RegExp) => pattern.exec(fs.readFileSync(file, "utf8"))?.[1] ?? "";

function append(file: string, text: string): string {
  fs.appendFileSync(file, `\n${text}\n`);
  return file;
}

/** Each is given a file of the module and one outside it, and returns the importer. */
const PLANTERS: Record<string, (inside: string, outside: string, name: string, module: string) => string> = {
  script(inside, outside, name) {
    const hidden = append(path.join(path.dirname(inside), `${name}.ts`), `export const ${name} = 1;`);
    const from = path.relative(path.dirname(outside), hidden).replace(/\.ts$/, "");
    return append(path.join(path.dirname(outside), `use${name}.ts`), `import { ${name} } from "./${from}";`);
  },
  python(inside, outside, name, module) {
    const hidden = append(path.join(path.dirname(inside), `m${name}.py`), `def ${name}(): pass`);
    // A folder without __init__.py is reached only through the folders above it.
    const isPackage = (folder: string) =>
      fs.existsSync(path.join(folder, "__init__.py")) || path.basename(path.dirname(folder)) === "src";
    let top = isPackage(path.dirname(inside)) && !isPackage(path.dirname(module)) ? path.dirname(inside) : module;
    while (isPackage(path.dirname(top))) top = path.dirname(top);
    const dotted = path.relative(path.dirname(top), hidden).replace(/\.py$/, "").replaceAll("/", ".");
    return append(path.join(path.dirname(outside), `use${name}.py`), `from ${dotted} import ${name}`);
  },
  go(inside, outside, name) {
    const clause = (file: string) => `package ${captured(file, /^package (\w+)/m)}\n`;
    append(inside, `func ${name}() {}`);
    const home = nearest(inside, "go.mod");
    const module = captured(path.join(home, "go.mod"), /^module (\S+)/m);
    const from = path.join(module, path.relative(home, path.dirname(inside)));
    const text = `${clause(outside)}import m "${from}"\nvar _ = m.${name}`;
    return append(path.join(path.dirname(outside), `use${name}.go`), text);
  },
  rust(inside, outside, name) {
    append(inside, `pub struct ${name};`);
    const home = nearest(inside, "Cargo.toml");
    const own = captured(path.join(home, "Cargo.toml"), /^name *= "(.*)"/m).replaceAll("-", "_");
    const modules = path.relative(path.join(home, "src"), inside).replace(/(?:(?:^|\/)(?:mod|lib|main))?\.rs$/, "");
    const crate = nearest(outside, "Cargo.toml") === home ? "crate" : own;
    return append(outside, `use ${[crate, ...modules.split("/"), name].filter(Boolean).join("::")};`);
  },
  jvm(inside, outside, name) {
    const packageOf = (file: string) => captured(file, /^package ([\w.]+)/m);
    // A Scala package object lies in a folder below the package that its file declares.
    const folder = `/${packageOf(inside).replaceAll(".", "/")}/`;
    const home = inside.includes(folder) ? inside.slice(0, inside.lastIndexOf(folder)) + folder : path.dirname(inside);
    append(path.join(home, `${name}.java`), `package ${packageOf(inside)};\npublic class ${name} {}`);
    const text = `package ${packageOf(outside)};\nimport ${packageOf(inside)}.${name};\nclass Use${name} {}`;
    return append(path.join(path.dirname(outside), `Use${name}.java`), text);
  },
};

/** Returns the importing file, which lies in `importer` if that is given. `sources` are the project's files without its tests, as absolute paths. */
export function plant(root: string, module: string, sources: Array<string>, name: string, importer?: string): string {
  const isInside = (file: string) => file.startsWith(`${module}/`);
  // Build scripts and examples are no part of what a package compiles.
  const inSrcFirst = (files: Array<string>) =>
    files.toSorted((a, b) => Number(b.includes("/src/")) - Number(a.includes("/src/")));
  const [{ language, files } = { language: "script", files: [] }] = Object.entries(LANGUAGES)
    .map(([language, pattern]) => ({ language, files: inSrcFirst(sources.filter((file) => pattern.test(file))) }))
    .sort((a, b) => b.files.filter(isInside).length - a.files.filter(isInside).length);
  const outside =
    files.find((file) => (importer === undefined ? !isInside(file) : file.startsWith(`${importer}/`))) ??
    path.join(importer ?? root, "outside");
  return PLANTERS[language]!(files.find(isInside)!, outside, name, module);
}
