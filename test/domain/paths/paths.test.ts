import { describe, expect, it } from "@effect/vitest";
import { createWriteToolDefinition } from "@earendil-works/pi-coding-agent";
import os from "node:os";
import { posix, win32 } from "node:path";
import { ancestors, isWithin, parent, relative, resolve } from "../../../src/domain/paths/paths.ts";
import { resolveToolPath, spellingsOf } from "../../../src/domain/call/tool-path.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

describe("paths", () => {
  it.prop(
    "resolves as Node does on POSIX and on Windows",
    {
      segments: many(5, pick(["a", "b c", "..", ".", "x\\y", "d.ts"])),
      onPosix: pick(["", "/", "./"]),
      onWindows: pick(["", "\\", "D:\\", "D:/", "\\\\host\\share\\"]),
    },
    ({ segments, onPosix, onWindows }) => {
      const tail = segments.join("/");
      expect(resolve("/srv/app", onPosix + tail)).toBe(posix.resolve("/srv/app", onPosix + tail));
      expect(resolve("C:/work", onWindows + tail)).toBe(
        win32.resolve("C:/work", onWindows + tail).replaceAll("\\", "/"),
      );
    },
    runs(2000),
  );

  it("takes a doubled leading slash on POSIX for one", () => {
    expect(resolve("/work", "//etc/hosts/x")).toBe("/etc/hosts/x");
  });

  it("compares by segment", () => {
    expect([isWithin("/a/b", "/a/b"), isWithin("/a/b", "/a/bc"), isWithin("/", "/a")]).toEqual([true, false, true]);
    expect([relative("/a", "/a/b/c"), relative("/a", "/a"), relative("C:/", "C:/a"), relative("/a", "/b")]).toEqual([
      "b/c",
      "",
      "a",
      undefined,
    ]);
  });

  it("climbs to a root and no further", () => {
    expect(ancestors("C:/a/b")).toEqual(["C:/a/b", "C:/a", "C:/"]);
    expect(ancestors("/a/b/c", "/a/b")).toEqual(["/a/b/c", "/a/b"]);
    expect([parent("/"), parent("//host/share/a")]).toEqual(["/", "//host/share/"]);
  });
});

describe("a tool's path", () => {
  it.each([
    "a.ts",
    "@a.ts",
    "@@a",
    "~",
    "~/x/../y",
    "~user/a",
    " a ",
    "a\u00A0b\u3000c",
    "$HOME/a",
    "../up",
    "file:///tmp/a%20b",
    "@~/a",
    "C:\\a",
    "/c/a",
  ])("%j is what pi's own write makes of it", async (path) => {
    let received = "";
    const operations = { mkdir: async () => {}, writeFile: async (absolute: string) => void (received = absolute) };
    const tool = createWriteToolDefinition("/srv/app", { operations });
    await Reflect.apply(tool.execute.bind(tool), undefined, ["id", { path, content: "" }]);
    expect(resolveToolPath(path, { launchDirectory: "/srv/app", home: os.homedir(), platform: "linux" })).toBe(
      received,
    );
  });

  it.each([
    ["src\\a.ts", "C:/work/src/a.ts"],
    ["/d/x/a.ts", "D:/x/a.ts"],
    ["/mnt/d/x", "D:/x"],
    ["/cygdrive/d", "D:/"],
    ["c:\\work\\a", "C:/work/a"],
    ["~\\notes", "C:/Users/u/notes"],
    ["file:///D:/a%20b", "D:/a b"],
    ["file://host/share/a", "//host/share/a"],
  ])("%j on Windows is %j", (path, expected) => {
    expect(resolveToolPath(path, { launchDirectory: "C:/work", home: "C:/Users/u", platform: "win32" })).toBe(expected);
  });

  it("has other spellings only where an older pi or macOS would use them", () => {
    const here = { launchDirectory: "/", home: "/home", platform: "linux" };
    expect(spellingsOf("a.ts", here)).toEqual({ created: ["/a.ts"], fallbacks: [] });
    expect(spellingsOf("@a\u3000b", here)).toEqual({ created: ["/@a\u3000b", "/a b"], fallbacks: [] });
    expect(spellingsOf("it's 9 AM.png", here).fallbacks).toEqual(["/it's 9\u202FAM.png", "/it\u2019s 9 AM.png"]);
  });
});
