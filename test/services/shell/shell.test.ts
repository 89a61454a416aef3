import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { resolve, shortPath } from "../../../src/domain/paths/paths.ts";
import { testFoundation, type TestOptions } from "../../../src/layers/testing/foundation.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";
import { seeded } from "../../support/random.ts";

const FILES = { a: "", b: "", "src/a": "", "src/x.ts": "", "lib/x.ts": "" };

function reader(options: TestOptions = {}) {
  const world = testFoundation({ files: FILES, ...options });
  const shell = Effect.runSync(Effect.service(Shell).pipe(Effect.provide(shellLayer), Effect.provide(world.layer)));
  const read = (command: string) => Effect.runSync(shell.read(command, world.root));
  const short = (path: string) => shortPath(world.root, path);
  const writes = (command: string) => read(command).writes.map(({ path, kind, by }) => `${by}: ${kind} ${short(path)}`);
  return { world, read, short, writes };
}

describe("writes", () => {
  it.each([
    ["echo >> a; cp a b; sed -i p src/a", [">>: content a", "cp: content b", "sed -i: entry src/a"]],
    ["mv src new", ["mv: entry new", "mv: removal src"]],
    ["cp -r src/. lib", ["cp: entry lib/a", "cp: content lib/x.ts"]],
    ["sed -i '' -e p a; sed -E -I .bak p b", ["sed -i: entry a", "sed -i: entry b.bak", "sed -i: entry b"]],
    ["curl -fsSLo a url; wget -qO b url; curl -o - url", ["curl -o: content a", "wget -O: content b"]],
    ["gawk -i inplace 1 a; awk 1 b; ruby -i -pe 1 src/a", ["awk -i inplace: entry a", "ruby -i: entry src/a"]],
    ["patch a fix; patch --dry-run b fix; sponge b", ["patch: entry a", "sponge: content b"]],
    ["chown me: a; shred -u b", ["chown: content a", "shred: removal b"]],
    [
      "rtk rm a; rtk proxy sudo -u me -- rm b; rtk -v git rm src/a",
      ["rm: removal a", "rm: removal b", "git rm: removal src/a"],
    ],
    ['rm "$x" a; mv b "$x"; cp "$x" src/a', ["rm: removal a", "mv: removal b", "cp: content src/a"]],
    ["cp built a; mv b later/", ["cp: content a", "mv: entry later/b", "mv: removal b"]],
    ["cd $x; rm a /project/b", ["rm: removal b"]],
    ["rm a; echo 'open", ["rm: removal a"]],
  ])("%s", (command, expected) => {
    expect(reader().writes(command)).toEqual(expected);
  });

  it.each([
    'cp b a "$x"',
    "sed $flags p a",
    "cp -u a b",
    "sudo -i rm a",
    "rm ~other/a src/[[:alpha:]] src/!(a)",
    "if make; then cd src; fi; rm a",
    "for i in 1 2; do make; done < a",
    "echo a | xargs rm",
  ])("leaves %s to the audit", (command) => {
    expect(reader().writes(command)).toEqual([]);
  });

  it("reads Git Bash's paths on Windows", () => {
    const { writes } = reader({ platform: "win32" });
    expect(
      writes(
        String.raw`rm.exe /c/project/a 'C:\project\b' "src\a" > /dev/null; echo > /tmp/x; cd /cygdrive/c/project/lib; rm x.ts`,
      ),
    ).toEqual(["a", "b", "src/a", "lib/x.ts"].map((path) => `rm: removal ${path}`));
  });

  it("knows that cp on macOS copies the contents of dir/", () => {
    expect(reader({ platform: "darwin" }).writes("cp -R src/ lib")).toEqual([
      "cp: entry lib/a",
      "cp: content lib/x.ts",
    ]);
    expect(reader().writes("cp -R src/ lib")).toEqual(["cp: entry lib/src"]);
  });

  it("goes on where the disk refuses a look", () => {
    const { world, writes } = reader();
    world.disk.intercept = (_, path) => {
      if (path.includes("src")) throw fileError("NoPermission", path, "permission denied");
    };
    expect(writes("rm src/* a")).toEqual(["rm: removal a"]);
  });
});

describe("the rest of a script", () => {
  it("lists commands as they run", () => {
    expect(reader().read('cd src && A=1 sudo rtk /bin/grep "x y" *.ts $z; $tool').commands).toEqual([
      { program: "cd", args: ["src"], wrappers: [], directory: "/project" },
      { program: "grep", args: ["x y", "x.ts", undefined], wrappers: ["sudo", "rtk"], directory: "/project/src" },
      { program: undefined, args: [], wrappers: [], directory: "/project/src" },
    ]);
  });

  it("names arguments, values of options, redirections and scripts", () => {
    const { read, short } = reader();
    const { named } = read("./run -v --config=b src/*.ts < a 2>&1; git -C lib log x.ts; [ -f src/a ]");
    expect(named.map(short)).toEqual(["run", "a", "b", "src/x.ts", "lib/x.ts", "src/a"]);
  });

  it.each([
    ["cd src && (cd ../lib)", ["src", "lib"], false],
    ["cd src || cd lib", ["src"], false],
    ["cd nope", [], false],
    ["cd $x && pwd", [], true],
    ["cd -", [], true],
    ["echo cd src", [], false],
  ])("follows %s", (command, entered, entersUnknown) => {
    const { read, short } = reader();
    const script = read(command);
    expect([script.entered.map(short), script.entersUnknown]).toEqual([entered, entersUnknown]);
  });

  it.each([
    ["ls 2>&1; ls 2> err; ls >&2; cat < a; echo '|' \\>; a || b; echo $((1|2))", []],
    ["ls > a", ["file"]],
    ["ls &>> a", ["file"]],
    ["ls 2> a >&2", ["file"]],
    ["{ ls; } > /dev/null", ["file"]],
    ["ls > $out", ["file"]],
    ["ls |& wc", ["pipe"]],
    ["sh -c 'ls | wc'", ["pipe"]],
    ['echo "${x:-$(ls)}"', ["substitution"]],
    ["x=`ls`", ["substitution"]],
    ["diff <(ls) a", ["substitution"]],
    ["[[ -n $(ls) ]]", ["substitution"]],
    ["for f in $(ls); do :; done", ["substitution"]],
    ["cat <<E\n$(ls)\nE", ["substitution"]],
    ["f() { ls | wc; }; f", ["pipe"]],
  ])("sees where the output of %j goes", (command, diverts) => {
    expect(reader().read(command).diverts).toEqual(diverts);
  });

  it("sees PATH being set", () => {
    const { read } = reader();
    const setting = [
      "PATH=/x ls",
      'export PATH="$PATH:/x"; ls',
      "PATH+=:/x; ls",
      "env PATH=/x ls",
      "env -i ls",
      "unset PATH",
    ];
    const others = ["echo PATH=/x $PATH", "MANPATH=/x ls", "env A=1 ls"];
    expect([...setting, ...others].filter((command) => read(command).setsPath)).toEqual(setting);
  });

  it("sees waits", () => {
    const { read } = reader();
    const waiting = [
      "sleep 1; ls",
      "until ls; do sleep $n; done",
      "timeout 5 tail -f a",
      "gh run watch 1",
      "read -t 1",
      "wait",
    ];
    const others = ["echo sleep", "timeout 5 make", "tail -n 5 a", "grep wait a"];
    expect([...waiting, ...others].filter((command) => read(command).waits)).toEqual(waiting);
  });

  it.each([
    "cat > a <<E\n$x\nE",
    "cat >> a <<E\nx\nE",
    "tee -a a <<E\nx\nE",
    "cat b - > a <<E\nx\nE",
    "cat -n > a <<E\nx\nE",
    "sort <<E | tee a\nx\nE",
    "cat > a <<E\nx\nE\necho y >> a",
    "cat > a <<E\nx",
  ])("claims no content for %j", (command) => {
    expect(reader().read(command).hereDocuments).toEqual([]);
  });

  it.each([
    "",
    "# only a comment",
    "grep -c foo$ a",
    String.raw`find . \( -name '*.ts' -o -name "*.js" \) -exec wc -l {} +`,
    "git log --format=%h HEAD@{1}..HEAD^ -- ':!docs'",
    "npm test -- --reporter=dot \\\n  --bail",
    "A=1 B= make -j4 C=2",
    "for ((i = 0; i < 3; i++)); do echo $i; done",
    'while IFS= read -r line; do echo "${line%.*}"; done < a',
    "case $1 in a | b) ls ;; *) ;; esac",
    "function f { ls; }; f &",
    "x=(1 2); echo ${x[@]} ${#x} $? == =~",
    "python3 - <<'PY'\nprint('it')\nPY",
    "git commit -m \"$(cat <<'EOF'\nIt's done (really)\nEOF\n)\"",
  ])("reads all of %j", (command) => {
    expect(reader().read(command).complete).toBe(true);
  });
});

describe("hostile text", () => {
  const nest = (open: string, close: string) => `${open.repeat(500)}ls${close.repeat(500)}`;

  it.each([
    ["subshells", nest("( ", " )")],
    ["substitutions", nest("echo $(", ")")],
    ["commands", "ls\n".repeat(1e6)],
    ["one line", "ls;".repeat(1e6)],
    ["braces", `echo ${"{a,b}".repeat(40)}`],
    ["a range", "echo {1..999999999}"],
    ["loops", `${"for i in {1..99}; do ".repeat(9)}ls${"; done".repeat(9)}`],
    ["recursion", "f() { f; f; }; f"],
    ["eval", `${"eval ".repeat(200)}ls`],
    ["wrappers", `${"env ".repeat(200)}ls`],
    ["here-documents", "cat <<E\nEx\nE\n".repeat(9000)],
  ])("gives up on too many %s, and keeps what came before", (_, rest) => {
    const { complete, writes } = reader().read(`rm a\n${rest}`);
    expect([complete, writes.length]).toEqual([false, 1]);
  });

  it("reads a long here-document whole", () => {
    const content = "const total = `${a + b}`; // rm a\n".repeat(3000);
    const { complete, hereDocuments } = reader().read(`cat > b <<'EOF'\n${content}EOF`);
    expect([complete, hereDocuments]).toEqual([true, [{ path: "/project/b", content }]]);
  });

  const PIECES =
    String.raw`cat cd echo eval sh -c for in do done if then else fi case esac while f() a b src src/* .. ~ $x x=a ; ;; & && || | ( ) { } [ ] [[ ]] (( )) $( ${"${"} ' " \ < <<E <<- E <<< # * {a,b} $' ! é`
      .split(" ")
      .concat("`", "\n", "\0", "\r", "\ud800");
  const soup = (seed: number, pieces: ReadonlyArray<string>) => {
    const random = seeded(seed);
    return random.many(25, () => random.pick(pieces) + random.pick([" ", " ", ""])).join("");
  };

  it("gives normal absolute paths for any text", () => {
    const { read } = reader();
    const writing = [...PIECES, "rm -r", "cp -r", "mv", "ln -sf", "tee", "sed -i", ">", ">>", ">&"];
    let written = 0;
    for (let seed = 0; seed < 1500; seed++) {
      const { writes, named, entered } = read(soup(seed, writing));
      const paths = [...writes.map(({ path }) => path), ...named, ...entered];
      expect(paths, `seed ${seed}`).toEqual(paths.map((path) => resolve("/", path)));
      written += writes.length;
    }
    expect(written).toBeGreaterThan(100);
  });

  it("finds no write in text without a writer, nor in any quoted text", () => {
    const { writes } = reader();
    for (let seed = 0; seed < 700; seed++) {
      expect(writes(soup(seed, PIECES)), `seed ${seed}`).toEqual([]);
      const text = soup(seed, [...PIECES.filter((piece) => piece !== "\0"), "\nrm a\n", "> b", "\nEND_"]);
      expect(writes(`echo '${text.replaceAll("'", "")}'`), `seed ${seed}`).toEqual([]);
      expect(writes(`cat <<'END'\n${text}\nEND\nrm b`), `seed ${seed}`).toEqual(["rm: removal b"]);
    }
  });
});
