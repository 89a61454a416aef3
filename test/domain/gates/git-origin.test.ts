import { describe, expect, it } from "vitest";
import { isBroughtByCommand, isBroughtUnseen, sideOf } from "../../../src/domain/gates/git-origin.ts";
import { fromBytes, toBytes } from "../../../src/domain/text/text.ts";

/** `null` is no file. A text is its own id here. */
type Text = string | null;
const idOf = (content: Uint8Array | string) => (typeof content === "string" ? content : fromBytes(content));
const side = (text: Text) => sideOf("f", text === null ? undefined : { blobId: undefined, bytes: toBytes(text) }, idOf);
const change = (before: Text, after: Text) => ({ path: "f", old: side(before), now: side(after) });
const commits = (...texts: Array<Text>) =>
  texts.map((text) => new Map(text === null ? [] : [["f", { id: text, bytes: toBytes(text) }]]));

describe("what a git command brought", () => {
  const nothing = { sources: [], holders: [], head: [], previous: [], left: [] };
  it.each([
    ["nothing, without commits", "a", "b", {}, false],
    ["the content of a source", "a", "b", { sources: commits("b") }, true],
    ["that with converted line ends", "a", "b\r\n", { sources: commits("b\n") }, true],
    ["no other content", "a", "c", { sources: commits("b") }, false],
    ["a merge", "a\nb", "a\nb\nc", { sources: commits("a\nc") }, true],
    ["no merge with a line of the agent's", "a\nb", "a\nb\nc\nd", { sources: commits("a\nc") }, false],
    ["a move of HEAD", "a", "b", { head: commits("b"), previous: commits("a") }, true],
    ["no move over uncommitted work", "mine", "b", { head: commits("b"), previous: commits("a") }, false],
    ["a move away from another version", "smudged", null, { head: commits(null), left: commits("a") }, true],
    ["no move between equal versions", "mine", null, { head: commits(null), left: commits(null) }, false],
    ["the removal of what git holds", "a", null, { sources: commits(null), holders: commits("a") }, true],
    ["no removal of uncommitted work", "mine", null, { sources: commits(null), holders: commits("a") }, false],
  ])("%s", (_, before, after, known, expected) => {
    expect(isBroughtByCommand(change(before, after), { ...nothing, ...known })).toBe(expected);
  });
});

describe("what git brought from inside a script", () => {
  const nothing = { anywhere: [], elsewhere: [], stashes: [], holders: [], stashed: false };
  it.each([
    ["nothing, without commits", "a", "b", {}, false],
    ["an earlier version", "a", "b", { anywhere: commits("b") }, true],
    ["a stashed version", "a", "b", { stashes: commits("b") }, true],
    ["a merge with another branch", "a\nb", "a\nb\nc", { elsewhere: commits("a\nc") }, true],
    ["no merge with its own past", "a\nb", "a\nb\nc", { anywhere: commits("a\nc") }, false],
    ["no mere loss of lines", "a\nb", "a", { elsewhere: commits("a\nc") }, false],
    ["a committed removal", "a", null, { anywhere: commits(null), holders: commits("a") }, true],
    ["a file put into a stash", "a", null, { stashed: true, holders: commits("a") }, true],
    ["no removal of uncommitted work", "mine", null, { stashed: true, holders: commits("a") }, false],
    ["no removal by a stash that lacks the file", "a", null, { stashes: commits(null), holders: commits("a") }, false],
  ])("%s", (_, before, after, known, expected) => {
    expect(isBroughtUnseen(change(before, after), { ...nothing, ...known })).toBe(expected);
  });

  it("takes unknown content for no removal", () => {
    const now = sideOf("f", { blobId: "b", bytes: undefined }, idOf);
    const past = { ...nothing, stashed: true, holders: commits("a") };
    expect(isBroughtUnseen({ ...change("a", null), now }, past)).toBe(false);
  });
});
