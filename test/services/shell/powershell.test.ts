import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { shortPath } from "../../../src/domain/paths/paths.ts";
import { testFoundation } from "../../../src/layers/testing/foundation.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";
import { runs, textOf } from "../../support/arbitrary.ts";
import { call } from "../../support/calls.ts";
import { scene } from "../../support/scene.ts";
import { markdown } from "../../support/scratch.ts";
import { table } from "./table.ts";

const files = { a: "", b: "", "my file": "", "src/x.ts": "", "src/Y.TS": "", "data/.env": "", "data/one": "" };
const world = testFoundation({ files, platform: "win32" });
const shell = Effect.runSync(Effect.service(Shell).pipe(Effect.provide(shellLayer), Effect.provide(world.layer)));
const read = (command: string) => Effect.runSync(shell.read(command, world.root, "powershell"));
const short = (path: string) => shortPath(world.root, path);

// `-` is a removal, `+` keeps the content, and `*` and `?` are whole and filtered sweeps.
it.each(table`
Remove-Item a, 'my file' -Force -ErrorAction SilentlyContinue → -a -my file
rm -r -fo .\data; del SRC\*.ts → -data -SRC/Y.TS -SRC/x.ts
Remove-Item data; Remove-Item a -WhatIf; Remove-Item Env:a; ri data -Recurse:$false →
Remove-Item -Path:data\* 2>$null → -data/.env -data/one
Remove-Item data -Recurse -Include *.log → ?data
Get-ChildItem data -Recurse | Remove-Item → *data
gci data -Filter *.log | ForEach-Object { Remove-Item $_.FullName } → ?data
Move-Item a b; Move-Item -Destination src -LiteralPath b → src/b -b
mv a b -Force; Rename-Item src\x.ts z.ts → b -a src/z.ts -src/x.ts
Copy-Item a C:\project\b → b
'x' | Set-Content -Encoding utf8 a; Add-Content b "a"; echo a > c; echo a *>> d 2>&1 → a +b c +d
"x" | Out-File -Append a; Clear-Content b; ls | tee -FilePath c → +a b c
New-Item a; New-Item -Path src -Name n.ts; ni -ItemType Directory d; ni b -Force → src/n.ts b
Set-Content a @'⏎rm b⏎'@⏎# rm b⏎<# ⏎rm b #> echo "; rm b" → a
$dir = "src"; cd $dir; rm x.ts; Remove-Item (Join-Path $PWD Y.TS) → -src/x.ts -src/Y.TS
$f='a'; $f += 'b'; rm $f; foreach ($f in 1, 2) { rm $f }; cd (pick); rm a →
Push-Location src; Pop-Location; rm ´⏎ @("a", "b") → -a -b
if (Test-Path a) { rm a } else { sc c x } → -a
if (-not (Test-Path a)) { Set-Content a x }; function f { sc b x } →
echo "$(rm a)"; cat b & rm b → -a -b
[System.IO.File]::WriteAllText("a", $text) → a
git rm a; & git.exe -C src mv x.ts w.ts → -a src/w.ts -src/x.ts
rm a; echo "unclosed; rm b → -a
`)("reads %j", (line) => {
  const [command = "", expected = ""] = line.split(/ → ?/);
  const { writes, sweeps, readOnly, confined } = read(command);
  const found = [
    ...writes.map(({ path, kind, keepsContent }) => (kind === "removal" ? "-" : keepsContent ? "+" : "") + short(path)),
    ...sweeps.map(({ path, isWhole }) => (isWhole ? "*" : "?") + short(path)),
  ];
  expect([found.join(" "), readOnly, confined]).toEqual([expected, false, false]);
});

it.each(table`
Get-Content a | Select-Object -First 5; cd src; ls -Recurse *.ts 2>$null
git status; git log --oneline -5 | Out-String
`)("proves that %j only reads", (command) => expect(read(command).readOnly).toBe(true));

it.each(table`
Get-Content (./pick)
ls | Select-Object @{ n = 'x'; e = { $_.Delete() } }
$env:GIT_EXTERNAL_DIFF = 'x'; git diff
git diff --output=a
git log @options
.\git status
sort a /o b
cat a < b
`)("does not prove it of %j", (command) => expect(read(command).readOnly).toBe(false));

const PIECES = [..."(){}'\"`$@|;&,>#=*[] \n".split(""), "<#", "@'\n", '@"\n', "rm ", "cat ", "a", "-r", "$x"];
it.prop(
  "reads any text to its end, and calls none with a write read-only",
  { text: textOf(30, PIECES) },
  ({ text }) => {
    const { readOnly, writes, complete } = read(text);
    expect(readOnly && (writes.length > 0 || !complete)).toBe(false);
  },
  runs(500),
);

scene(
  "is a shell to the gates",
  { files: { "src/MODULE.md": markdown("readonly: a"), "src/a": "" } },
  function* ({ run }) {
    const [outcome] = yield* run(call("powershell", { command: "Remove-Item src\\a" }));
    expect(outcome.text).toContain("`Remove-Item` would change a readonly path");
  },
);
