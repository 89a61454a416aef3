// Each command is read, then run in real bash. What the reader lists must be what changed, no more and no less.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { isWithin } from "../../../src/domain/paths/paths.ts";
import { nodeFoundation } from "../../../src/layers/node/foundation.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";
import { seeded } from "../../support/random.ts";
import { scratchDirectory, writeFiles } from "../../support/scratch.ts";
import { table } from "./table.ts";

const NAMES = ["a", "b", "c d", "-n", ".hid", "src/a", "src/x.ts", "src/y.ts", "src/in/z.ts", "lib/x.ts", "lib/in/w"];

function filesIn(root: string) {
  const found = new Map<string, string>();
  const visit = (directory: string) => {
    for (const name of fs.readdirSync(directory)) {
      const path = `${directory}/${name}`;
      const info = fs.lstatSync(path);
      if (!info.isDirectory()) found.set(path, `${info.ino} ${info.mode} ${info.size} ${info.mtimeMs}`);
      else if (name === "empty") found.set(path, "directory");
      if (info.isDirectory() && name !== ".git") visit(path);
    }
  };
  visit(root);
  return found;
}

/** Whatever the command, what the reader calls proved must hold. */
async function run(command: string, prefix = "", variables: Record<string, string> = {}) {
  const root = scratchDirectory();
  const env = { PATH: process.env.PATH, HOME: `${root}/lib`, GIT_CONFIG_NOSYSTEM: "1", ...variables };
  writeFiles(root, Object.fromEntries(NAMES.map((name) => [name, `1 ${name}\n`])));
  for (const name of NAMES) fs.utimesSync(`${root}/${name}`, 1, 1);
  fs.mkdirSync(`${root}/empty`);
  fs.symlinkSync("src/a", `${root}/link`);
  fs.symlinkSync("lib", `${root}/door`);
  if (command.includes("git ")) execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd: root, env });

  const script = await Shell.use((shell) => shell.read(command, root)).pipe(
    Effect.provide(shellLayer),
    Effect.provide(
      nodeFoundation({ directory: root, home: env.HOME, variables: env, host: { commandPrefix: () => prefix } }),
    ),
    Effect.runPromise,
  );
  const listed = script.writes.map(({ path, kind }) => {
    const real = path.replace(`${root}/door/`, `${root}/lib/`);
    return kind === "content" && real === `${root}/link` ? `${root}/src/a` : real;
  });
  const before = filesIn(root);
  spawnSync("bash", ["-c", `${prefix}\n${command}`], { cwd: root, env, stdio: "ignore", timeout: 5000 });
  const after = filesIn(root);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );

  const missed = changed.filter((path) => !listed.some((write) => isWithin(write, path)));
  const broken = script.readOnly ? changed : script.confined ? missed : [];
  expect({ command, broken }).toEqual({ command, broken: [] });
  return { script, listed, changed, missed };
}

async function compare(command: string) {
  const { script, listed, changed, missed } = await run(command);
  expect({
    command,
    missed,
    invented: listed.filter((write) => !changed.some((path) => isWithin(write, path))),
  }).toEqual({ command, missed: [], invented: [] });
  for (const { path, content } of script.hereDocuments) expect(fs.readFileSync(path, "utf8")).toBe(content);
  return { changed, script };
}

const WRITING = table`
echo x > a; echo x >> b; ls nope 2> err; echo x &> both; echo x &>> src/a; echo x >| src/x.ts
> a; >b echo x; echo x >& lib/x.ts; echo x 1<> src/a; exec 3> three
echo x>a 2>&1 </dev/null; cat < b > /dev/null
echo x > link
cat a > b src/a
cd src && echo x > a && cd in && echo x > z.ts
echo x | tee a -a b "c d" > /dev/null
sed -i s/1/2/ a b; sed -i -e s/1/2/ -e s/3/4/ src/a; sed -E --in-place 's/1/2/' src/x.ts
sed s/1/2/ -i a; sed -ni p b; sed --expression=s/1/2/ -i src/a; sed -i --follow-symlinks s/1/2/ link
sed -i.bak s/1/2/ a; sed --in-place=.old s/1/2/ b; sed -ie s/1/2/ src/a
echo p > s.sed; sed -i -f s.sed a
sed -i s/1/2/ link
perl -pi -e s/1/2/ a; perl -i -pe 's/1/2/' b; perl -0777 -i.bak -lpe s/1/2/ src/a; perl -Mstrict -0pi -e s/1/2/ src/x.ts
rm a -f b; rm -- -n; unlink src/a; rm -rf lib
rm src/*
rm ./*
rm -f src/*.ts src/none src/*.none .h*
rm */x.t? src/[a-b] src/**/z.ts
rm -r link door
rm -d empty src; rmdir lib
rmdir empty
rm src/{x,y}.ts {a,{b,nope}} lib/{w..y}.ts
touch n{1..3} m{08..10} {x}
rm c\ d 'a' "b" $'src/\x61' src/"x".'ts' ./lib/../lib//x.ts
\rm a; /bin/rm b; "rm" src/a
true⏎\rm a
rm a \⏎  b sr\⏎c/a
mv a b
mv a b src
mv a new; mv -t lib b; mv src/in lib/other
mv src empty
mv -T src empty
mv -n a b; mv -n src/a fresh
cp a b; cp a src/; cp -t lib a b; cp --target-directory=empty a
cp a link
cp a door
cp -n a b; cp -n a fresh; cp -i a src/a
cp -r src lib
cp -r src/. lib
cp -rT src lib
cp -a src fresh
cp src/* lib
cp --parents src/x.ts empty
mkdir out && cp a out && mkdir -p deep/er && mv b deep/er
rm -rf lib && cp -r src lib
cp src/x.ts{,.orig}
install -m 600 a b; install a lib; install -D a deep/er/file; install -d made
ln -s a new; ln -sf a b; ln -s a src/a; ln -s ../a lib; ln -s src/x.ts
ln -sfn src door
touch a new; touch -r b fresh; touch -c nope; touch -d yesterday src/x.ts
truncate -s 0 a; truncate -r b src/a; dd if=b of=src/x.ts
chmod 600 a; chmod +x b; chmod -r src/a; chmod --reference=a src/x.ts
sort -o a b; sort b --output=src/a; sort -t, -k1 -uo src/x.ts b; uniq b src/y.ts
gzip a; gzip -c b
git rm -qf a; git rm -rf lib; git -C src rm -f x.ts; git mv b src/b
(cd src; rm a); rm b
cd src | true; rm a
cd src & wait; rm a
{ cd src; }; rm a
echo $(cd src); rm a
cd src; cd ../lib; cd -; rm a
pushd src; pushd in; rm z.ts; popd; rm a; popd; rm b
cd; rm x.ts; rm ~/in/w
cd src || exit 1; rm a
cd nope; rm a
grep -q nope a && exit; (exit); rm a
sed s/1/2/ -i .hid
cd nope || cd src; rm a
cd src || cd lib; rm x.ts
mkdir -p out/deep && cd out/deep && echo x > a
rm "$HOME/x.ts" $PWD/a "$(pwd)/b" §{PWD}/src/a
d=src e=x; rm $d/$e.ts "§{d}/a"; f="a b"; rm $f; g="c d"; rm "$g"
export d=src; d+=/in; rm $d/z.ts; p='lib/*.ts'; rm $p
f=a; f=b true; (f=b); rm $f
for f in a src/*.ts; do sed -i s/1/2/ "$f" && echo done; done
for d in src lib; do (cd $d && rm x.ts); done
if [ -f a ]; then rm a; else rm b; fi
if [ -d a ]; then rm a; elif [[ -e b ]]; then rm b; else rm src/a; fi
[ -f a ] || touch a; [ -f new ] || touch new
while true; do rm a; break; done; case x in x) rm b;; esac
! rm a; time rm b; time (rm src/a)
env -C src A=1 rm a; command rm b; nice -n 5 nohup timeout -s KILL 5 rm src/x.ts; exec rm a
bash -c 'cd src && rm a'; sh -ec "rm b"; bash -o pipefail -c 'rm "$1"' _ a
eval 'cd src'; eval rm a
echo "$(rm a)" ´rm b´ ´cat src/a´; cat <(rm src/x.ts); x=$(rm src/y.ts)
zap() { rm "$1"; }; never() { rm b; }; zap a
true | true | rm a⏎cat b > out
cat <<EOF > a && rm b⏎rm src/a⏎EOF⏎rm src/x.ts
cat > a <<EOF⏎EOFError⏎  EOF⏎rm b⏎EOF⏎rm src/a
cat <<A <<B > a⏎rm b⏎A⏎rm b⏎B⏎rm src/a
for f in a b; do cat > $f <<EOF⏎rm src/a⏎EOF⏎done
echo é😀 > a; rm b # ; rm src/a
`;

const READING = table`
cat a b; grep -r x src; sed s/1/2/ a; sed -n -e i a; perl -ne print a; perl -Mstrict -pe 1 a; sort a; uniq -f 1 a; dd if=a
echo 'rm a' "> b" \> a; echo rm a # rm b
cat <<EOF⏎rm a⏎echo x > b⏎EOF
cat <<< "rm a"; cat < a; cat 3<> a; echo x >&2 2>&1 >&-; echo x > /dev/null
[[ a > b ]]; (( 1 > 2 )); echo $(( 3 > 2 ))
rm src; rmdir src; rm -i a; rm --help a; rm 'src/*'; rm "{a,b}"; rm '~/x.ts'
cp a a; cp src lib; cp a b src/a; mv a .; mv a; ln -s a b; mv src a
cp a b/
git rm --cached a; git rm -n -f b; git mv --dry-run a z; git mv a b; git log -- rm a
command -v rm a; bash -n -c 'rm a'; type rm
false && rm a; true || rm b; cd nope && rm ../a
for f in a b; do [ $f = c ] && rm $f; done; for f in a b; do [ $f != c ] && continue; rm $f; done
for f in lib/*.ts; do [ $f = lib/x.ts ] || rm $f; done; for f in a b; do if grep -q nope $f; then rm $f; fi; done
f=a; f=$(echo nope); rm -f $f; g=a; read g; rm -f "$g"; h=a; unset h; rm -f $h
f=a; if grep -q 1 a; then f=nope; fi; rm -f $f
cd $(echo empty) && rm -f a
[ -f a ] && exit 0; rm a
`;

const HERE_DOCUMENTS = table`
cat > a <<'EOF'⏎$x ´y´ \$⏎⏎  z⏎EOF
cat <<EOF > a⏎⏎  \$x \\ \n "q" 5$ a\⏎b⏎EOF⏎
cat <<-"E" >a⏎	x⏎		 y⏎	E
cat <<EOF>a⏎x⏎EOF
cat <<'EOF'>a⏎x⏎EOF
cat > a <<\EOF⏎\documentclass⏎$x⏎EOF
cat > a << EOF⏎EOF
cat > a <<EOF; echo done⏎x⏎EOF
tee a <<EOF > /dev/null⏎x⏎EOF
cat <<EOF | tee a⏎x⏎EOF
mkdir d && cd d && cat > a <<'END' # note⏎ENDING⏎END⏎echo done
`;

const LOOKING = table`
cat a b | head -n 5; tail -20 src/a; wc -l src/*.ts; ls -la src 2>/dev/null || echo none
grep -rn --include='*.ts' 'x\|y$' . 2>&1 | sort -t: -k2,2n | uniq -c | cut -d: -f1 | tr a b
find . -type f \( -name '*.ts' -o -name "*.js" \) -not -path './lib/*' -maxdepth 3 | sort -u
sed -n '1,20p;$p' a; sed -n '/^export/,/^}/{p;}' a; sed -E -e 's/[a-z]+/w e/g' -e 's|[^/]*||' b; sed 5q a
awk -F: 'NR>=1 && /a|b/ {print $1}' a; awk '{s+=$1} END {printf "%d\n", s}' b
cd src && pwd && ls; cd ..; diff a b; stat a; which ls; command -v git; du -sh .; date +%s
for f in src/*.ts; do echo "== $f"; sed -n 1,5p "$f"; done
if [ -f a ] && [[ -d src ]]; then cat a; else printf '%s\n' "$HOME"; fi; test -e b; echo $?
ls | while read -r f; do wc -c "$f"; done
f=src/a; LC_ALL=C sort $f; timeout 5 cat a; time -p ls; env LANG=C ls; bash -c 'ls src'
set -euo pipefail; cat <<EOF⏎at $HOME now⏎EOF⏎echo '$(rm a)' "\$(rm a)" >&2
git status --short; git --no-pager log --oneline -5; git diff --cached --stat -- src; git -C src ls-files
git show HEAD:a; git blame -L1,2 a; git grep -n x; git rev-parse --show-toplevel; git branch -avv; git branch --list 'x*'
git remote -v; git stash list; git tag; git config user.name; git config --get-regexp x; git worktree list
`;

/** Each looks harmless, or looks as if it named all that it changes. */
const DECEIVING = table`
sed -n 'w out' a
sed -i s/1/2/ a
sort -o out a
cat $(rm a)
cat ´rm a´
cat <(rm a)
ls() { rm a; }; ls
function cat { rm a; }; cat b
shopt -s expand_aliases⏎alias ls='rm a'⏎ls
set -o posix⏎alias ls='rm a'⏎ls
BASH_ENV='$(rm a)' bash -c ls
trap 'rm a' EXIT; ls
hash -p /bin/rm ls; ls a
coproc rm a; wait
select x in a; do rm $x; break; done <<< 1
time ! rm a
!(rm a)
echo ´echo \´rm a\´´
cat <<E⏎E\⏎⏎rm a⏎E
sed -n -e p -e '1W out' a
sed 's/1/2/w out' a
sed 's/[/]/x/w out' a
sed 's/.*/touch out/e' a
sed '1e touch out' a
sed --in s/1/2/ a
sed --i s/1/2/ a
sed -n p a -i
awk '{print > "out"}' a
awk '{print | "tee out"}' a
awk '{printf "x" >"=" }' a
awk 'BEGIN {system("rm a")}'
awk 'BEGIN {"rm a" | getline}'
sort --out=out a
sort --o out a
sort -ro out a
uniq src/?.ts
find . -name a -delete
find . -fprint out
find . -name a -exec rm {} +
git diff --output=out
git diff --output out
git -c alias.x='!rm a' x
git config -f out a.b c
git stash list; git checkout-index --prefix=out/ a
[ a > out ]
[ a ] > out
cat <> out
echo <<'E'# ; rm a⏎E
cat \ # ; rm a
echo a\⏎#; rm a
echo x >& out
echo x 2> out
echo x 1< a > /dev/stdout
echo x < a 1<&0 > /dev/stdout
{ echo x > /dev/stderr; } < a 2>&0
cat <<EOF⏎$(rm a)⏎EOF
cat <<EOF⏎$\⏎(rm a)⏎EOF
cat <<< $(rm a)
echo "§{x:-$(rm a)}"
echo "'$(rm a)'"
echo "$\⏎(rm a)"
x='y[$(rm a)]'; echo $((x))
x='y[$(rm a)]'; echo $[x]
x='y[$(rm a)]'; echo §{!x}
x='y[$(rm a)]'; [[ x -eq 1 ]]
x='y[$(rm a)]'; (( x ))
x='y[$(rm a)]'; z[x]=1
x='y[$(rm a)]'; z=([x]=1)
x='$(rm a)'; echo §{x@P}
test -v 'y[$(rm a)]'
printf -v 'y[$(rm a)]' x
read 'y[$(rm a)]' < b
RANDOM='y[$(rm a)]'
case x in $(rm a)) ;; esac
for ((i = $(rm a; echo 1); i < 1; i++)); do :; done
o=-u; while true; do sort $o a; [ $o = -u ] || break; o=-oout; done
o=-oout; for i in 1; do break; o=-u; done; sort $o a
o=-oout; grep -q nope a && o=-u; sort $o a
o=-u; case x in x) o=-oout;& y) sort $o a;; esac
o=-u; read o <<< -oout; sort $o a
o=-oout; o=-u | true; sort $o a
o=-u; o=-oout eval 'sort $o a'
o=-oout; o=-u sort $o a
o=-oout; o=-u cd .; sort $o a
o=-oout; env o=-u true; time o=-u true; sort $o a
c=ls; while true; do $c a; [ $c = ls ] || break; c=rm; done
f=/dev/null; while true; do echo > $f; [ $f = out ] && break; f=out; done
grep -q nope a && cd src; rm a
for i in 1 2; do rm -f x.ts; grep -q nope a || cd src; done
touch src/n.ts; sed -i 1d src/*.ts; mv src/*.ts empty
touch src/new; cp -r src/. empty
touch src/n.ts; for f in src/*.ts; do mv $f empty; done
o=-u; LANG=C read o <<< -oout; sort $o a
o=-oout; grep -q nope a && o=-u || sort $o a
read o <<< -oout; for i in $none; do o=-u; done; sort $o a
ln -s a new; echo x > new
mv link new; echo x > new
rm -r door/
cd src; ln -s ../lib/in up; rm up/../x.ts
grep -q nope a && mkdir d; cp a d
grep -q nope a && rm b; mv -n a b; [ -e b ] && rm src/a
`;

const hasGnuTools = process.platform === "linux";

describe.runIf(hasGnuTools)("against bash", () => {
  it.each(WRITING)("lists what %j changes", async (command) => {
    expect((await compare(command)).changed).not.toEqual([]);
  });

  it.each(READING)("lists nothing for %j", async (command) => {
    expect((await compare(command)).changed).toEqual([]);
  });

  it.each(LOOKING)("proves that %j only reads", async (command) => {
    expect((await run(command)).script.readOnly).toBe(true);
  });

  it.each(DECEIVING)("claims no more than holds for %j", async (command) => {
    expect((await run(command)).changed).not.toEqual([]);
  });

  it.for([
    ["an alias in the host's prefix", "shopt -s expand_aliases\nalias ls='rm a'", {}],
    ["a function in it", "export A=1; ls() { rm a; }", {}],
    ["a file that it loads", "export A=1\necho 'ls() { rm a; }' > s; source s", {}],
    ["a substitution in it", 'export A="$(rm a)"', {}],
    ["an inherited function", "", { "BASH_FUNC_ls%%": "() { rm a; }" }],
    ["BASH_ENV", "", { BASH_ENV: "$(rm a)" }],
  ] as const)("proves nothing of ls after %s", async ([, prefix, variables]) => {
    expect((await run("ls", prefix, variables)).changed).not.toEqual([]);
  });

  it("proves no write confined after a prefix that changes the directory", async () => {
    expect((await run("rm a", "cd src")).missed).not.toEqual([]);
  });

  it("keeps its proof after plain exports, and beside a function that the command does not call", async () => {
    const prefix = 'export CI=1 PATH="$HOME/bin:$PATH" && export TERM=dumb\nset -o pipefail';
    expect((await run("ls", prefix, { "BASH_FUNC_which%%": "() { rm a; }" })).script.readOnly).toBe(true);
  });

  it("proves random lists read-only exactly when no part writes", async () => {
    const random = seeded(11);
    const looking = LOOKING.filter((command) => !/git |set -e|^cd /.test(command));
    const deceiving = DECEIVING.filter((command) => !command.includes("git "));
    const frames = ["( # )", "{ #; } | cat", "if true; then #; fi", "for i in 1; do #; done", "false || { #; }"];
    for (let round = 0; round < 40; round++) {
      const parts = random.many(2, () => random.pick(looking));
      if (round % 2 === 1) parts.push(random.pick(deceiving.filter((command) => !command.includes("\n"))));
      const command = parts.map((part) => random.pick(frames).replace("#", () => part)).join("\n");
      expect((await run(command)).script.readOnly, command).toBe(round % 2 === 0);
    }
  });

  it.each(HERE_DOCUMENTS)("knows the text that %j writes", async (command) => {
    expect((await compare(command)).script.hereDocuments).toHaveLength(1);
  });

  it("agrees on random scripts", async () => {
    const random = seeded(7);
    for (let round = 0; round < 60; round++) {
      let serial = 0;
      const file = () =>
        random.pick(["n#", "'n #'", '"$v"/n#', "$v/n#$v.x", "./n\\ #", "n#{a,b}"]).replace("#", String(serial++));
      const target = () => file().replace("{a,b}", "");
      const simple = () =>
        random.pick([
          () => `echo x > ${target()}`,
          () => `touch ${file()}`,
          () => `echo | cat | tee ${file()}`,
          () => `cat ${file()} 2>&1 | wc -l`,
          () => `{ cat <<E >${target()}\nrm ${file()}\nE\n}`,
          () => `echo "touch ${file()}"`.replace(/"\$v"/, "$v"),
          () => `cd ${random.pick(["~", "~/in", "~/../src"])}`,
        ])();
      const nested = (depth: number): string =>
        random.pick(
          [
            simple,
            () => `( ${list(depth - 1)} )`,
            () => `{ ${list(depth - 1)}; }`,
            // Bash 5.2 itself trips over a here-document in a group in a substitution.
            () => `echo "$( ${list(depth - 1).replace(/<<E (.*)\n.*\nE\n/g, "$1\n")} )"`,
            () => `if true; then ${list(depth - 1)}; fi`,
            () => `for i in 1; do ${list(depth - 1)}; done`,
          ].slice(0, depth > 0 ? undefined : 1),
        )();
      const list = (depth: number): string =>
        random.many(2, () => nested(depth) + random.pick(["; ", "\n", " && ", " &&\n"])).join("") + nested(depth);
      await compare(`v=.; ${list(2)}`);
    }
  });
});
