import * as Effect from "effect/Effect";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import { type FileError, Files } from "../../../services/ports/files.ts";
import { contractCheck, type ContractCheck, expectFault, expectSame, inScratch } from "./check.ts";

type FilesPort = Files["Service"];
type FilesCheck = (files: FilesPort, root: string) => Effect.fn.Return<void, unknown>;

/** `root` holds `dir/a`, which says "hello". */
function filesCheck(name: string, body: FilesCheck): ContractCheck<Files> {
  const withSample = Effect.fnUntraced(function* (root: string) {
    const files = yield* Files;
    yield* files.makeDirectory(`${root}/dir`);
    yield* files.write(`${root}/dir/a`, toBytes("hello"));
    yield* Effect.gen(() => body(files, root));
  });
  return contractCheck(`Files ${name}`, (directory) => inScratch(directory, withSample));
}

function textOf(files: FilesPort, ...request: Parameters<FilesPort["read"]>): Effect.Effect<string, FileError> {
  return Effect.map(files.read(...request), fromBytes);
}

function namesIn(files: FilesPort, directory: string): Effect.Effect<Array<string>, FileError> {
  return Effect.map(files.list(directory), (entries) => entries.map(({ name }) => name));
}

export const filesContract: ReadonlyArray<ContractCheck<Files>> = [
  filesCheck("reads what was written and appended, whole or by range", function* (files, root) {
    const path = `${root}/dir/a`;
    yield* files.append(path, toBytes(" world"));
    yield* expectSame("the text after append", yield* textOf(files, path), "hello world");
    yield* expectSame("a range inside", yield* textOf(files, path, { start: 1, length: 3 }), "ell");
    yield* expectSame("a range over the end", yield* textOf(files, path, { start: 6, length: 99 }), "world");
    yield* expectSame("a range past the end", yield* textOf(files, path, { start: 99, length: 1 }), "");
    yield* files.write(path, toBytes("hi"));
    yield* expectSame("the text after a shorter write", yield* textOf(files, path), "hi");
  }),

  filesCheck("carries every byte of a large file", function* (files, root) {
    const bytes = new Uint8Array(2_000_000).map((_, index) => index);
    yield* files.write(`${root}/large`, bytes);
    const read = yield* files.read(`${root}/large`);
    yield* expectSame("the length that was read", read.length, bytes.length);
    const changed = bytes.filter((byte, index) => read[index] !== byte);
    yield* expectSame("the count of bytes that came back changed", changed.length, 0);
  }),

  filesCheck("describes a file, and the same after a move", function* (files, root) {
    const before = yield* files.stat(`${root}/dir/a`);
    yield* expectSame("its kind, size and links", [before?.kind, before?.size, before?.links], ["file", 5, 1]);
    yield* files.rename(`${root}/dir/a`, `${root}/b`);
    yield* expectSame("lstat after rename", yield* files.lstat(`${root}/b`), before);
    yield* expectSame("lstat of the old name", yield* files.lstat(`${root}/dir/a`), undefined);
  }),

  filesCheck("keeps modes", function* (files, root) {
    yield* files.write(`${root}/written`, toBytes("x"), { mode: 0o600 });
    yield* files.append(`${root}/appended`, toBytes("x"));
    yield* files.makeDirectory(`${root}/made/below`, 0o700);
    yield* files.setMode(`${root}/dir/a`, 0o4755);
    const modes = { written: "600", appended: "600", made: "700", "made/below": "700", "dir/a": "4755" };
    for (const [name, mode] of Object.entries(modes)) {
      yield* expectSame(`the mode of ${name}`, (yield* files.stat(`${root}/${name}`))?.mode.toString(8), mode);
    }
  }),

  filesCheck("resolves links, dangling ones and missing tails too", function* (files, root) {
    const link = `${root}/short`;
    yield* files.makeLink(link, "dir");
    yield* files.makeLink(`${root}/dangling`, "short/../dir/new");
    yield* files.makeLink(`${root}/loop`, "loop");
    yield* expectSame("realPath of a missing tail", yield* files.realPath(`${link}/x/y`), `${root}/dir/x/y`);
    yield* expectSame("realPath of a dangling link", yield* files.realPath(`${root}/dangling`), `${root}/dir/new`);
    yield* expectFault("realPath of a loop", files.realPath(`${root}/loop`), "Other");
    yield* expectSame("the kind of a link by lstat", (yield* files.lstat(link))?.kind, "link");
    yield* expectSame("the kind of a link by stat", (yield* files.stat(link))?.kind, "directory");
    const kinds = (yield* files.list(root)).map(({ kind }) => kind);
    yield* expectSame("the kinds by list", kinds, ["link", "directory", "link", "link"]);
    yield* expectSame("readLink", yield* files.readLink(link), "dir");
    yield* files.remove(link);
    yield* expectSame("what a removed link led to", yield* namesIn(files, `${root}/dir`), ["a"]);
  }),

  filesCheck("lists any name, in order", function* (files, root) {
    const names = ["ñ", "new\nline", "-rf", ".hidden", "Z", "$x 'y' *"];
    for (const name of names) yield* files.write(`${root}/dir/${name}`, toBytes("x"));
    yield* expectSame("the list", yield* namesIn(files, `${root}/dir`), [...names, "a"].toSorted());
  }),

  filesCheck("carries a name that is not UTF-8", function* (files, root) {
    const path = `${root}/dir/b\udcff`;
    yield* files.write(path, toBytes("x"));
    yield* expectSame("the list", yield* namesIn(files, `${root}/dir`), ["a", "b\udcff"]);
    yield* expectSame("realPath", yield* files.realPath(path), path);
  }),

  filesCheck("renames over a file, and removes nothing recursively", function* (files, root) {
    yield* files.write(`${root}/b`, toBytes("new"));
    yield* files.rename(`${root}/b`, `${root}/dir/a`);
    yield* expectSame("the text after rename", yield* textOf(files, `${root}/dir/a`), "new");
    yield* expectFault("removeDirectory of a full directory", files.removeDirectory(`${root}/dir`), "NotEmpty");
    yield* Effect.ignore(files.remove(`${root}/dir`));
    yield* expectSame("what is left after remove of a full directory", yield* namesIn(files, root), ["dir"]);
    yield* files.remove(`${root}/dir/a`);
    yield* files.removeDirectory(`${root}/dir`);
    yield* expectSame("what is left", yield* namesIn(files, root), []);
  }),

  filesCheck("gives a new stamp after every change, however quick", function* (files, root) {
    const [link, directory] = [`${root}/link`, `${root}/dir`];
    yield* files.makeLink(link, "dir/a");
    const changes = [
      ["a write of the same size", link, () => files.write(`${directory}/a`, toBytes("jello"))],
      ["a write of the earlier text", link, () => files.write(`${directory}/a`, toBytes("hello"))],
      ["setMode", link, () => files.setMode(`${directory}/a`, 0o600)],
      ["a new entry", directory, () => files.write(`${directory}/b`, toBytes(""))],
      ["a renamed entry", directory, () => files.rename(`${directory}/b`, `${directory}/c`)],
      ["a removed entry", directory, () => files.remove(`${directory}/c`)],
    ] as const;
    for (const [what, path, change] of changes) {
      const [before] = yield* files.stamps([path]);
      yield* change();
      const [after] = yield* files.stamps([path]);
      yield* expectSame(`the stamp after ${what}`, after === before ? "the same" : "another", "another");
    }
    const missing = yield* files.stamps([`${root}/none`, `${directory}/a/below`]);
    yield* expectSame("the stamps of what is missing", missing, ["", ""]);
  }),

  filesCheck("tells its faults apart", function* (files, root) {
    const [file, none, bytes] = [`${root}/dir/a`, `${root}/none`, toBytes("")];
    yield* expectSame("stat of a path through a file", yield* files.stat(`${file}/below`), undefined);
    yield* expectFault("read of a missing file", files.read(none), "NotFound");
    yield* expectFault("remove of a missing file", files.remove(none), "NotFound");
    yield* expectFault("write into a missing directory", files.write(`${none}/a`, bytes), "NotFound");
    yield* expectFault("rename into a missing directory", files.rename(file, `${none}/a`), "NotFound");
    yield* expectFault("list of a missing directory", files.list(none), "NotFound");
    yield* expectFault("list of a file", files.list(file), "NotFound");
    yield* expectFault("makeDirectory below a file", files.makeDirectory(`${file}/below`), "NotFound");
    yield* expectFault("an exclusive write over a file", files.write(file, bytes, { exclusive: true }), "Exists");
    yield* expectFault("makeDirectory over a file", files.makeDirectory(file), "Exists");
    yield* expectFault("read of a directory", files.read(`${root}/dir`), "Other");
    yield* files.makeDirectory(`${root}/dir`);
    yield* expectSame("the text after all that", yield* textOf(files, file), "hello");
  }),
];
