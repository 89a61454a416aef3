import fs from "node:fs";
import { expect, it } from "vitest";
import { operationsFor } from "../../src/domain/checkpoints/undo/plan.ts";
import { type StatCall, withExactIds } from "../../src/layers/node/exact-stat.ts";
import { statFrom } from "../../src/layers/node/scan/disk.ts";
import { linkType, meansHeld, plainTarget } from "../../src/layers/node/windows.ts";
import { fileEntry } from "../../src/layers/tree/disk.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

it("keeps apart files whose ids of 64 bits are one number, and leaves their other stat data as it is", () => {
  const root = scratchDirectory();
  writeFiles(root, { a: "", b: "", small: "" });
  const ids: Record<string, bigint> = { a: 2n ** 60n + 1n, b: 2n ** 60n + 2n, small: 7n };
  const onNtfs = (path: string, options: { bigint?: true }) => {
    const id = ids[path]!;
    return Object.assign(fs.lstatSync(`${root}/${path}`, options)!, { ino: options.bigint ? id : Number(id) });
  };
  const stat = withExactIds(onNtfs as StatCall);
  const found = ["small", "a", "b", "small"].map((name) => statFrom(stat(name)!));
  expect(found.map(({ inode }) => inode)).toEqual([7, "1152921504606846977", "1152921504606846978", 7]);
  expect(found[3]).toEqual(found[0]);
  expect(fileEntry({ ...found[1]!, links: 2 }, { id: "", size: 0 })).toHaveProperty("inode", "1152921504606846977");
});

it("takes a refusal for a held file only where it may be one", () => {
  const held = (platform: string) => ["EBUSY", "EPERM", "EACCES", "ENOENT"].filter((code) => meansHeld(code, platform));
  expect([held("win32"), held("linux")]).toEqual([["EBUSY", "EPERM", "EACCES"], ["EBUSY"]]);
});

it.each([
  ["win32", "C:/store/a/", "C:/store/a", "junction"],
  ["win32", "C:/", "C:/", "junction"],
  ["win32", "C:/a.txt", "C:/a.txt", undefined],
  ["win32", "../a/", "../a/", undefined],
  ["win32", "//server/share/a", "//server/share/a", undefined],
  ["linux", "C:/store/a/", "C:/store/a/", undefined],
])("on %s, reads a link to %s as one to %s, and makes it as: %s", (platform, target, plain, type) => {
  const isFile = (path: string) => path.endsWith(".txt");
  expect([plainTarget(target, platform), linkType(target, platform, isFile)]).toEqual([plain, type]);
});

it("makes a link after what it may lead to", () => {
  const link = { path: "/a", after: { kind: "link", target: "b" } } as const;
  const directory = { path: "/b", after: { kind: "directory", mode: 0o755 } } as const;
  const puts = operationsFor([link, directory]).filter(({ action }) => action === "put");
  expect(puts.map(({ change }) => change.path)).toEqual(["/b", "/a"]);
});
