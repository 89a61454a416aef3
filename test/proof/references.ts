// What other programs say that a file exports. A file that its reference cannot read has no entry.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export type Reference = Map<string, Array<string>>;

/** Runs a program that reads a JSON list of paths and prints `@@["path", [names]]` for each one that it can read. */
function ask(program: string, args: Array<string>, files: Array<string>): Reference {
  const options = { input: JSON.stringify(files), encoding: "utf8", maxBuffer: 2 ** 30, timeout: 300_000 } as const;
  const { stdout, error } = spawnSync(program, args, options);
  if (error !== undefined) throw error;
  return new Map([...stdout.matchAll(/^@@(.*)/gm)].map(([, entry]) => JSON.parse(entry!)));
}

// An ES module's namespace, or the keys that a CommonJS module ends up with.
const NODE = `
import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
for (const file of JSON.parse(fs.readFileSync(0, "utf8"))) {
  try {
    const namespace = await import(pathToFileURL(file));
    const value = "module.exports" in namespace ? createRequire(file)(file) : namespace;
    const isPlain = value === namespace || Object.getPrototypeOf(value) === Object.prototype;
    const names = isPlain ? Object.keys(value) : [...Object.keys(namespace)];
    fs.writeSync(1, "\\n@@" + JSON.stringify([file, names.filter((name) => !/^(__esModule|module.exports)$/.test(name))]) + "\\n");
  } catch {}
}
process.exit(0);`;

const PYTHON = `
import ast, json, sys
def run(body):
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from run(node.orelse)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node
        else:
            yield node
            for field in ("body", "handlers", "cases", "orelse", "finalbody"):
                yield from run(getattr(node, field, []))
def exports(tree):
    defined, listed, literal = [], None, True
    for node in run(tree.body):
        targets = getattr(node, "targets", []) if isinstance(node, ast.Assign) else []
        if isinstance(node, (ast.AnnAssign, ast.AugAssign)): targets = [node.target]
        value = node.value if any(getattr(t, "id", "") == "__all__" for t in targets) else None
        if isinstance(node, ast.Expr) and ast.unparse(node).startswith(("__all__.extend(", "__all__.append(")):
            value = node.value.args[0]
        parts = [] if value is None else [value]
        for part in parts:
            listed = listed or []
            if isinstance(part, ast.BinOp): parts += [part.left, part.right]
            elif isinstance(part, (ast.List, ast.Tuple)): parts += part.elts
            elif isinstance(part, ast.Constant): listed.append(part.value)
            else: literal = False
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)): defined.append(node.name)
        if not isinstance(node, ast.AugAssign):
            defined += [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    if listed is not None and literal: return listed
    return (listed or []) + [name for name in defined if not name.startswith("_")]
for file in json.load(sys.stdin):
    try: print("@@" + json.dumps([file, exports(ast.parse(open(file, "rb").read()))]))
    except (SyntaxError, ValueError): pass`;

/** javac insists that a public type is named like its file. */
function javaRule(files: Array<string>): Reference {
  return new Map(
    files.map((file) => {
      const name = path.basename(file, ".java");
      const declaration = new RegExp(
        `^[\\w@ ]*\\bpublic\\s[\\w\\s@-]*(?:class|interface|enum|record)\\s+${name}\\b`,
        "m",
      );
      return [file, declaration.test(fs.readFileSync(file, "utf8")) ? [name] : []];
    }),
  );
}

/** Formatted code starts its top-level declarations in the first column. This finds the plainest of them. */
const FIRST_COLUMN: Record<string, RegExp> = {
  ".rs":
    /^pub(?:\([^)]*\))? (?:(?:async|const|unsafe) )*(?:fn|struct|enum|trait|type|mod|const|static(?: mut)?) (\w+)/gm,
  ".go": /^(?:func|type|var|const) ([A-Z]\w*)/gm,
  ".kt":
    /^(?!.*\bprivate\b)(?:[a-z]+ )*(?:class|interface|object|typealias|(?:fun|val)(?: <[^>]*>)?(?: [\w<>?*, ]+\.| )(?=\w+[(:]|\w+ =)) ?(\w+)/gm,
  ".scala": /^(?!private|package)(?:[a-z]+ )*(?:class|trait|object) (\w+)\b/gm,
};

/** Names that a file seems to export, going by its layout alone. Strings, comments and macros can mislead it. */
export function namesByLayout(file: string): Array<string> {
  const pattern = FIRST_COLUMN[path.extname(file)];
  return pattern === undefined ? [] : [...fs.readFileSync(file, "utf8").matchAll(pattern)].map(([, name]) => name!);
}

export function referenceFor(files: Array<string>): Reference {
  const having = (ending: RegExp) => files.filter((file) => ending.test(file));
  const [built, python] = [having(/\.[cm]?js$/), having(/\.py$/)];
  return new Map([
    ...(built.length > 0 ? ask(process.execPath, ["--input-type=module", "-e", NODE], built) : []),
    ...(python.length > 0 ? ask("python3", ["-c", PYTHON], python) : []),
    ...javaRule(having(/\.java$/)),
  ]);
}
