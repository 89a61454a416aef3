// Beside a bundle goes the licence of each package that it holds code of.
import fs from "node:fs";
import path from "node:path";
import type { Rolldown } from "tsdown";

const PACKAGE_DIRECTORY = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: unknown;
}

function licenceOf(directory: string, { name, license, author }: Manifest): string {
  const file = fs.readdirSync(directory).find((one) => /^licen[cs]e/i.test(one));
  if (file !== undefined) return fs.readFileSync(path.join(directory, file), "utf8");
  // pi's packages name their licence and their author, and ship no text.
  if (license !== "MIT" || typeof author !== "string") throw new Error(`${name} is bundled, and has no licence text`);
  const mit = fs.readFileSync(new URL("../LICENSE", import.meta.url), "utf8");
  return mit.replace(/^Copyright .*/m, `Copyright (c) ${author}`);
}

export function licenceNotices(): Rolldown.Plugin {
  return {
    name: "licence-notices",
    generateBundle(_, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      for (const directory of new Set(modules.flatMap((id) => PACKAGE_DIRECTORY.exec(id) ?? []))) {
        const manifest: Manifest = JSON.parse(fs.readFileSync(path.join(directory, "package.json"), "utf8"));
        const fileName = `licences/${manifest.name.replace("/", "+")}@${manifest.version}.txt`;
        this.emitFile({ type: "asset", fileName, source: licenceOf(directory, manifest) });
      }
    },
  };
}
