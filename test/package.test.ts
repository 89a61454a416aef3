import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import gitInstall from "../git-install/package.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };
import { copyOfCheckout, sh } from "./support/package.ts";
import { scratchDirectory, writeFiles } from "./support/scratch.ts";

/** The files that a page links to or shows, from the package's root. */
function linksOf(page: string, text: string): Array<string> {
  const prose = text.replace(/^```[^]*?^```|`[^`\n]*`/gm, "");
  const targets = prose.match(/(?<=\]\(|^\[[^\]]+\]: |(?:href|src)=")[^\s)"#]+/gm) ?? [];
  return targets.filter((target) => !URL.canParse(target)).map((target) => path.posix.join(page, "..", target));
}

it("finds each kind of link to a file", () => {
  const text = '[a](b.md#c) ![](../d.svg) [e](#f) [g](https://h.invalid) `[i](j)` <img src="k.png">\n[l]: m/n.md';
  expect(linksOf("docs/page.md", text)).toEqual(["docs/b.md", "d.svg", "docs/k.png", "docs/m/n.md"]);
});

it("no packed page links to a file that is not packed", () => {
  const clone = copyOfCheckout(path.join(scratchDirectory(), "clone"));
  // With its scripts, packing would build.
  writeFiles(clone, { "package.json": JSON.stringify({ ...manifest, scripts: {} }) });
  // pi shows this file after an update. Here it need only exist.
  fs.appendFileSync(path.join(clone, "CHANGELOG.md"), "");
  const [{ files }]: [{ files: Array<{ path: string }> }] = JSON.parse(
    sh(clone, "npm", ["pack", "--dry-run", "--json"]),
  );
  const packed = files.map((file) => file.path);
  expect(packed).toContain("CHANGELOG.md");
  const links = packed
    .filter((file) => file.endsWith(".md"))
    .flatMap((page) => linksOf(page, fs.readFileSync(path.join(clone, page), "utf8")).map((to) => ({ page, to })));
  expect(links).toContainEqual({ page: "README.md", to: "docs/install.md" });
  expect(links.filter(({ to }) => !packed.includes(to))).toEqual([]);
});

it("an install from git gets the effect that the tests run on", () => {
  expect(gitInstall.dependencies.effect).toBe(manifest.devDependencies.effect);
});
