import { join } from "node:path";
import { defineConfig } from "tsdown";
import { licenceNotices } from "./scripts/licence-notices.ts";

// Loading Effect's many modules is most of our start-up, and its package most of an install's size. So the extension,
// the command and `/promise` carry what they use of it. The rest of the library, which `tsc` builds, shares its embedder's.
const entries = {
  extension: "src/extension/pi/register.ts",
  belay: "src/extension/cli/main.ts",
  promise: "src/layers/promise/index.ts",
  "outline-worker": "src/layers/node/parse/outline-worker.ts",
  "stat-worker": "src/layers/node/scan/stat-worker.ts",
  "tree-worker": "src/layers/node/scan/tree-worker.ts",
};

const SOURCE = join(import.meta.dirname, "src");

export default defineConfig(
  Object.entries(entries).map(([name, entry]) => ({
    entry: { [name]: entry },
    outDir: "dist/bundle",
    // The bundles share a directory, so that they share the threads' files, and no chunk.
    outputOptions: { chunkFileNames: `${name}-[name]-[hash].js` },
    plugins: [licenceNotices()],
    // A host imports whole entries of the library, and must not pay for loading the names that it leaves unused.
    treeshake: { moduleSideEffects: (id: string) => (id.startsWith(SOURCE) ? false : undefined) },
    // This package's main file loads the others through a `require` that no bundler can follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    platform: "node" as const,
    target: "node22.19",
    fixedExtension: false,
    clean: false,
    dts: false,
    // Functions keep their names, for the sake of stack traces. Text that is all ASCII loads faster.
    minify: {
      compress: true,
      mangle: { toplevel: false, keepNames: true },
      codegen: { removeWhitespace: true, asciiOnly: true },
    },
    logLevel: "warn" as const,
    deps: {
      alwaysBundle: [/^(?:effect|@effect\/.*|@earendil-works\/pi-tui|highlight\.js|jsonc-parser|unbash|yaml)(?:\/|$)/],
      onlyBundle: false as const,
    },
  })),
);
