import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { shortPath } from "../../../src/domain/paths/paths.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";
import { table } from "./table.ts";
import { testFoundation } from "../../../src/layers/testing/foundation.ts";

const FILES = { a: "", b: "", "dev.log": "", "src/a": "", "src/x.ts": "", "data/one": "", ".git/HEAD": "" };

function reader(files: Record<string, string> = FILES, variables: Record<string, string> = {}) {
  const world = testFoundation({ files, variables });
  const shell = Effect.runSync(Effect.service(Shell).pipe(Effect.provide(shellLayer), Effect.provide(world.layer)));
  const read = (command: string) => Effect.runSync(shell.read(command, world.root));
  const short = (path: string) => shortPath(world.root, path);
  const sweeps = (command: string) =>
    read(command).sweeps.map(({ path, isWhole }) => `${isWhole ? "all" : "some"} ${short(path)}`);
  return { read, short, sweeps };
}

const { read, short, sweeps } = reader();

describe("readOnly", () => {
  it.each(table`
rg -n --hidden -g '*.ts' -tjs -C2 'a|b' src; rg --files | head -50
jq -r '.scripts | keys[]' a; tree -L 2 -I node_modules; file a; xxd -l 64 a
rtk git status; rtk ls src; rtk proxy cat a
tail -f dev.log
cat a | while IFS= read -r line; do echo "$line"; done
for f in a b; do sed -n 1p $f; done; for f in src/*; do sort $f; done
cat $x "$y"; ls §{TMPDIR:-/tmp}
`)("holds for %j", (command) => {
    expect(read(command)).toMatchObject({ readOnly: true, confined: true, writes: [], handed: [], sweeps: [] });
  });

  it.each(table`
rg --pre ./x a
rg --pre=./x a
rg -z a
rg --hostname-bin=./x a
git -c core.pager=./x log
git --exec-path=. status
git grep -O./x a
git grep --open=./x a
git diff --ext-diff
git st
git $x
sort --compress-program=./x a
sort $x a
sed -n p $x
sed -f a b
awk -f a b
awk -i inplace 1 a
find $x
file -C -m a
tree -o a
xxd a b
xxd -ps a b
uniq a -c
./cat a
/tmp/x/env cat a
$x a
PATH=. cat a
PATH=.; cat a
export PATH=.:$PATH; cat a
env PATH=. cat a
env -i cat a
read PATH; cat a
for PATH in .; do cat a; done
printf -v PATH .; cat a
echo §{PATH:=.}
echo {PATH}>/dev/null
LD_PRELOAD=./x cat a
GIT_EXTERNAL_DIFF=./x git diff
HOME=. git status
RIPGREP_CONFIG_PATH=a rg x
alias cat=rm
hash -p /bin/rm cat
cat() { :; }; cat a
echo $(ls)
cat <(ls)
nohup cat a
time -o b cat a
sudo cat a
rtk test ls
bash -lc ls
zsh -c ls
sh -c 'ls &> /dev/null rm a'
source a
trap 'rm a' EXIT
false && rm a
[ -f a ] || echo > a
exit; rm a
rm nope
mkdir d
echo > $x
cat a; echo 'open
cd $x && uniq *
sleep 5; uniq dev.*
`)("is not claimed for %j", (command) => {
    expect(read(command).readOnly).toBe(false);
  });
});

describe("confined", () => {
  it.each(table`
sleep 1; echo a > b
until [ -e x ]; do sleep 1; done; rm a
mkdir -p out/deep && cd out && cp ../a deep/
sed -i 's/a/b/g' a b; sed -i '' -e 1d src/a
mv a c; mv b d; touch e; chmod +x e; rm -rf data
grep x a | sort | tee -a b > /dev/null
for f in src/*; do echo >> "$f"; done
`)("holds for %j", (command) => {
    expect(read(command)).toMatchObject({ readOnly: false, confined: true, opaque: false });
  });

  it.each(table`
make > a
sleep 9; rm later
sleep 9; rm *.log
while true; do rm *.log; sleep 9; done
rm $x
false && rm a
for f in a b; do [ -s $f ] && rm $f; done
chmod -R 700 src
cp -b a b
rmdir -p src/empty
sed -i 'w b' a
git mv a c
tar xf a
ln -s a c; echo > c
grep -q x a && cd src; rm a
echo > /dev/sda
`)("is not claimed for %j", (command) => {
    expect(read(command).confined).toBe(false);
  });
});

describe("opaque", () => {
  it.each(table`
./run.sh
python3 -c 'print(1)'
ls | xargs cat
find . -name x -exec cp {} src +
git clean -fd
git checkout .
rm $x
mv a $x
cp "$x" b
cat $x > b
cat < $x > b
cd $x; cat a
grep -r x > b
rg -g '*.ts' x
tar czf b src --remove-files
tar -czf b -T a
zip -rm b src
rsync -a --remove-source-files src data
rsync -a --delete src data
gzip -r src
echo 'open
cat > a <<EOF⏎$(make)⏎EOF
`)("holds for %j", (command) => {
    expect(read(command).opaque).toBe(true);
  });

  it.each(table`
cat a > b; cp -r src data; mv a c; rm -rf data; echo $x > a
grep -r x src > a; rg x src; cat a | rg x
tar czf b src; tar -xf b -C data; unzip -o b; zip -r b src; gzip a; gunzip a.gz
curl -fsSL -o a https://example.test/a; wget -q https://example.test/a; rsync -a src/ data
echo "$(date)" > a; git mv a c; git status; ln -s a d
`)("does not hold for %j", (command) => {
    expect(read(command).opaque).toBe(false);
  });
});

describe("handed", () => {
  it.each([
    ["sqlite3 dev.db .tables", ["dev.db", ".tables"]],
    ["prettier --write .env", [".env"]],
    ["prog --db=dev.db -v", ["dev.db"]],
    ["DB=dev.db prog; env URL=file:./b.db prog", ["dev.db", "b.db"]],
    ["export DB=dev.db; log=dev.log; prog", ["dev.db"]],
    [`cd src && python3 -c "open('../dev.db', 'w'); open(\\"/etc/x\\")"`, ["dev.db", "src/w", "/etc/x"]],
    [`node -e 'fs.rmSync("./my file"); f(\`b\`)'`, ["my file", "b"]],
    [`python3 -c "print($n, 'dev.db')"`, ["dev.db"]],
    ["python3 <<EOF\n# it's $n\nopen('dev.db')\nEOF", ["dev.db"]],
    ["cat <<'EOF' | node\nf('dev.db')\nEOF", ["dev.db"]],
    [`python3 <<< "open('dev.db')"`, ["dev.db"]],
    ["bash -c 'tail dev.log; prog dev.db'", ["dev.db"]],
    ["cp dev.log b; sed -i s/x/y/ a; sort -o c dev.log", ["b", "a", "c"]],
    ['tail dev.log; grep x "dev.log" | prog; prog < dev.log; rg $x dev.log', []],
    ["cat > a <<EOF\n'dev.log'\nEOF\necho \"'dev.log'\" > b", []],
    ["cd $x; prog dev.db", []],
  ])("%j", (command, expected) => {
    expect(read(command).handed.map(short)).toEqual(expected);
  });

  it("is bounded", () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `open('f${index}')`);
    expect(read(`python3 <<'EOF'\n${lines.join("\n")}\nEOF`).handed).toHaveLength(2000);
  });
});

describe("moves", () => {
  it.each([
    ["mv a c; mv b src", ["a c", "b src/b"]],
    ["mv -t data a src", ["a data/a", "src data/src"]],
    ["git -C src mv a ../c", ["src/a c"]],
    ['mv a "$x"', ["a ?"]],
    ["mv -n a b; cp a c; false && mv a d", []],
  ])("%j", (command, expected) => {
    expect(read(command).moves.map(({ from, to }) => `${short(from)} ${to ? short(to) : "?"}`)).toEqual(expected);
  });
});

describe("sweeps", () => {
  it.each([
    ["git clean -fdx", ["all ."]],
    ["git -C src clean -fdX", ["all src"]],
    ["git clean -fx; git clean -fdx -e keep src", ["some .", "some src"]],
    ["git clean -fx data 'src/*.o'", ["all data", "some src"]],
    ["git clean -fd; git clean -ndx; git stash -u; git stash list --all", []],
    ["cd src; git stash --all", ["all ."]],
    ["git stash push -a -m note -- data", ["all data"]],
    ["find data src -mindepth 1 -type f -delete", ["all data", "all src"]],
    ["find -name '*.log' -delete", ["some ."]],
    ["find data -exec rm -rf {} +; find src -size +1 -exec mv {} data \\;", ["all data", "some src"]],
    ["find data -exec grep -q x {} \\; -delete", ["some data"]],
    [`find data -exec sh -c 'rm "$1"' _ {} \\;`, ["all data"]],
    ["find data -type f -print0 | xargs -0 rm -f", ["all data"]],
    ['find data | while read f; do rm "$f"; done', ["some data"]],
    ["find data | grep x | xargs -I{} mv {} src", ["some data"]],
    ["find data | xargs cat; find data -exec chmod 600 {} +; find . -name -delete", []],
    ["rsync -a --delete src/ data; rsync -n --delete a src; rsync --delete a host:b", ["some data"]],
    ["rsync -a --remove-source-files data host:b", ["all data"]],
    ["tar czf b --remove-files data; tar -C src -cf b --remove-files a", ["all data", "all src/a"]],
    ["zip -rm b data", ["all data"]],
    ["for f in a b; do grep -q x $f && rm $f; done", ["some a", "some b"]],
    ["[ -e nope ] && mv data c", ["some data"]],
    ["rm -rf data/* a nope", []],
  ])("%j", (command, expected) => {
    expect(sweeps(command)).toEqual(expected);
  });

  // Past the lookups, the words and the entries that one command may cost.
  it.each([4500, 21_000, 51_000])("gives the directory of a wildcard with %i matches", (count) => {
    const many = Object.fromEntries(Array.from({ length: count }, (_, index) => [`data/${index}.x`, ""]));
    const large = reader({ ...many, "other/a": "" });
    expect(large.sweeps("rm -rf data/*")).toEqual(["all data"]);
    expect(large.sweeps("cd data && mv *.x /elsewhere")).toEqual(["some data"]);
    expect(large.sweeps("ls data/*")).toEqual([]);
    const after = large.read("rm -rf data/*; rm -rf other");
    expect([...after.writes, ...after.sweeps].map(({ path }) => short(path))).toContain("other");
  });
});

describe("keepsContent", () => {
  it.each([
    [
      "echo >> a; echo &>> b; tee -a c; touch d; chmod +x src/a; chown me dev.log",
      ["a", "b", "c", "d", "src/a", "dev.log"],
    ],
    ["echo > a; tee b; truncate -s 0 dev.log", []],
    ["echo >> a; echo > a; echo > b; echo >> b; touch src/a; sed -i 1d src/a", []],
  ])("%j", (command, expected) => {
    expect(read(command).writes.flatMap(({ path, keepsContent }) => (keepsContent ? short(path) : []))).toEqual(
      expected,
    );
  });
});

describe("a recursive removal", () => {
  const { read: inEnvironment } = reader(FILES, { DIR: "data", EMPTY: "" });
  const unknownIn = (command: string) => inEnvironment(command).unknownRemovals.map(({ text }) => text);

  it.each(table`
rm -rf "$UNSET"
rm -rf "$(realpath ../storage)"
rm -rf "$EMPTY"/*
DIR=$(cat a); rm -rf "$DIR"
source a; rm -r "$DIR"
cd "$UNSET" && rm -rf build
for d in $(cat a); do rm -r "$d"; done
cat a | xargs rm -rf
`)("has a target that nothing shows: %s", (command) => expect(unknownIn(command)).toHaveLength(1));

  it.each(table`
rm -rf "$DIR" src/* ""
rm -f "$UNSET"
t=$(mktemp -d); cd "$t" && rm -rf x "$t"
find . -name __pycache__ | xargs rm -rf
find data -type d | while read d; do rm -r "$d"; done
ls data | xargs rm -r
rm -rf $(find . -name __pycache__)
false && rm -rf "$UNSET"
`)("has targets that can be worked out: %s", (command) => expect(unknownIn(command)).toEqual([]));

  it("takes its target from the environment, which proves nothing", () => {
    const { writes, confined } = inEnvironment('rm -rf "$DIR"');
    expect([writes.map(({ path }) => short(path)), confined]).toEqual([["data"], false]);
  });

  it("knows the directory that an unknown target starts with", () => {
    expect(read("rm -rf /tmp/build-$$").unknownRemovals).toEqual([{ text: "/tmp/build-$$", within: "/tmp" }]);
  });
});

it.each([
  ["pytest src/a", []],
  ["eslint --fix src/x.ts", ["src/x.ts"]],
  ["gen a -o b --output=src/a", ["b", "src/a"]],
  [`node -e 'write("data/one")' a`, ["data/one"]],
])("tells what %s means to change", (command, aimed) => expect(read(command).aimed.map(short)).toEqual(aimed));

it.each([
  ["echo 0 > a; nohup ./job > dev.log 2>&1 &", ["dev.log"]],
  ["./server &", []],
  ["./one & ./two & wait", undefined],
  ["sleep 5 &", undefined],
])("tells what the job of %s writes", (command, writes) => expect(read(command).jobWrites?.map(short)).toEqual(writes));
