// npm run bench [-- --files 2000,20000 --only first,calls,walk,start,long,rescue,undo,shown,browser,check,size]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { npmInstall, pack } from "../test/support/package.ts";
import { measureBrowser } from "./browser.ts";
import { measureCalls } from "./calls.ts";
import { measureCheck } from "./check.ts";
import { ms, report } from "./figures.ts";
import { measureFirstSnapshot } from "./first-snapshot.ts";
import { measureLongSession } from "./long-session.ts";
import { makeProject } from "./project.ts";
import { measureRescue } from "./rescue.ts";
import { measureShown } from "./shown.ts";
import { measureSize } from "./size.ts";
import { measureStart } from "./start.ts";
import { measureUndo } from "./undo.ts";
import { measureWalk } from "./walk.ts";

const { values } = parseArgs({
  options: {
    files: { type: "string", default: "2000,20000,100000" },
    only: { type: "string", default: "first,calls,walk,start,long,rescue,undo,shown,browser,check,size" },
  },
});
const wants = (name: string): boolean => values.only.split(",").includes(name);
const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-bench-")));

try {
  console.log(
    `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${os.type()}, Node ${process.version}. Medians.`,
  );
  const tarball = pack(base);
  npmInstall(path.join(base, "installed"), tarball);
  const installed = path.join(base, "installed/node_modules/pi-belay");
  const edits: Array<number> = [];
  for (const files of ["first", "calls", "walk", "start", "long", "rescue"].some(wants)
    ? values.files.split(",").map(Number)
    : []) {
    console.log(`\n${files.toLocaleString("en")} files`);
    const scratch = path.join(base, String(files));
    const setting = { scratch, directory: path.join(scratch, "project"), files, installed };
    makeProject(setting.directory, files);
    if (wants("first")) await measureFirstSnapshot(setting);
    if (wants("calls")) edits.push(await measureCalls(setting));
    if (wants("walk")) await measureWalk(setting);
    if (wants("start") && files === 20_000) await measureStart(setting);
    if (wants("long") && files === 20_000) await measureLongSession(setting);
    if (wants("rescue") && files === 20_000) await measureRescue(setting);
    fs.rmSync(scratch, { recursive: true });
  }
  if (edits.length > 1) {
    console.log("\nAll sizes");
    report("Added to an edit", edits.map(ms).join(", "), {
      text: "within 2x",
      isMet: Math.max(...edits) <= 2 * Math.min(...edits),
    });
  }
  if (wants("undo")) {
    console.log("\nUndo");
    await measureUndo({ scratch: base, installed });
  }
  if (wants("shown")) {
    console.log("\nComparing output with files");
    await measureShown({ scratch: base, installed });
  }
  if (wants("browser")) {
    console.log("\nThe browser of checkpoints");
    await measureBrowser({ scratch: base, installed });
  }
  if (wants("check")) {
    console.log("\nEffect's source");
    await measureCheck(base, installed);
  }
  if (wants("size")) {
    console.log("\nInstalled size");
    await measureSize({ scratch: base, installed }, tarball);
  }
} finally {
  fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
}
