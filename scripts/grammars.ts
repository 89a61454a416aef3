// Writes grammars/ anew from the grammars' npm packages. Kotlin's has no WebAssembly file, so this compiles one, with
// Debian's clang, lld and wasi-libc.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Grammar } from "../src/domain/syntax.ts";

const VERSIONS: Record<Grammar, string> = {
  go: "0.25.0",
  java: "0.23.5",
  kotlin: "0.3.8",
  python: "0.25.0",
  rust: "0.23.2",
  scala: "0.24.0",
};
const output = path.resolve(import.meta.dirname, "../grammars");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "belay-grammars-"));
const run = (directory: string, program: string, args: string): void =>
  void execFileSync(program, args.split(" "), { cwd: directory, stdio: "inherit" });

/**
 * The generated lexer is one `switch` of 900 states, and V8 takes 400 MB to optimise a function of that size. This gives
 * each state a function of its own, which returns the next state, or -1 at the token's end.
 */
function withSplitLexer(source: string): string {
  const start = source.indexOf("static bool ts_lex(");
  const end = source.indexOf("static bool ts_lex_keywords(");
  const states = source
    .slice(start, source.indexOf("    default:", start))
    .split(/^ {4}case \d+:$/m)
    .slice(1);
  const functions = states.map(
    (body, state) => `static int lex_${state}(TSLexer *lexer, int32_t lookahead, bool eof, bool *found, bool *skips) {
  TSStateId state = 0;
  bool result = *found, skip = false;
  ${body.replaceAll("END_STATE();", "*found = result; return -1;")}
  next_state: *found = result; *skips = skip; return state;
}`,
  );
  const lexer = `${functions.join("\n")}
static int (*const lex_states[])(TSLexer *, int32_t, bool, bool *, bool *) = { ${states.map((_, state) => `lex_${state}`).join()} };
static bool ts_lex(TSLexer *lexer, TSStateId first) {
  bool found = false, skip = false;
  for (int state = first; state < ${states.length}; lexer->advance(lexer, skip)) {
    state = lex_states[state](lexer, lexer->lookahead, lexer->eof(lexer), &found, &skip);
    if (state < 0) return found;
  }
  return false;
}
`;
  return source.slice(0, start) + lexer + source.slice(end);
}

function compile(home: string, grammar: Grammar): void {
  fs.writeFileSync(`${home}/src/parser.c`, withSplitLexer(fs.readFileSync(`${home}/src/parser.c`, "utf8")));
  const target = "--target=wasm32-unknown-emscripten -isystem /usr/include/wasm32-wasi -D__wasi__";
  run(home, "clang", `${target} -Os -fPIC -fvisibility=hidden -DNDEBUG -Isrc -c src/parser.c src/scanner.c`);
  const shared = `-shared --experimental-pic --allow-undefined --strip-all --export=tree_sitter_${grammar}`;
  run(home, "wasm-ld", `${shared} parser.o scanner.o -o tree-sitter-${grammar}.wasm`);
}

try {
  const packages = Object.entries(VERSIONS).map(([grammar, version]) => `tree-sitter-${grammar}@${version}`);
  run(scratch, "npm", `install --prefix . --ignore-scripts --legacy-peer-deps ${packages.join(" ")}`);
  const homeOf = (grammar: string): string => path.join(scratch, "node_modules", `tree-sitter-${grammar}`);
  compile(homeOf("kotlin"), "kotlin");
  const licences = Object.entries(VERSIONS).map(([grammar, version]) => {
    fs.writeFileSync(`${output}/${grammar}.wasm`, fs.readFileSync(`${homeOf(grammar)}/tree-sitter-${grammar}.wasm`));
    return `${grammar}.wasm is tree-sitter-${grammar} ${version}.\n\n${fs.readFileSync(`${homeOf(grammar)}/LICENSE`, "utf8")}`;
  });
  fs.writeFileSync(`${output}/LICENSES.txt`, licences.join("\n\n"));
} finally {
  fs.rmSync(scratch, { recursive: true });
}
