// What a key does in the browser.
import { oneLine } from "../../text/text.ts";
import { pathsOf } from "../review/files.ts";
import { AT_THE_TOP, diffBindings } from "./diff-keys.ts";
import { HELP, type Sheet, pickedSides, switchesOf } from "./sheet.ts";
import { sheetLayout } from "./sheet-view.ts";
import { type Browser, chosenFile, filesOfRow, relisted, roomOf, type BrowserScene, type Typing } from "./state.ts";
import { type Bindings, type Key, moves, type KeyResult, undoing, onlyThis, toHere } from "./step.ts";

const ALIASES: Readonly<Record<string, string>> = { k: "up", j: "down", h: "left", l: "right", g: "home", G: "end" };
/** A letter that comes so soon after one that means nothing here is part of a sentence that was meant for the agent. */
const TYPING_MS = 700;

function sheetBindings(scene: BrowserScene, sheet: Sheet): Bindings {
  const { browser, show, canRewind } = scene;
  const to = (changes: Partial<Sheet>): KeyResult => ({ browser: { ...browser, sheet: { ...sheet, ...changes } } });
  const switches = switchesOf(sheet, show, canRewind);
  const { lines, room } = sheetLayout(scene, sheet);
  const { up, down } = moves(sheet.chosen, switches.length - 1, 1, (chosen) => to({ chosen, top: 0 }));
  const flip = (): KeyResult => {
    const asked = switches[sheet.chosen]?.flipped;
    return sheet.kind === "conflict" && asked !== undefined ? to({ asked }) : undoing(browser, asked);
  };
  const answer = (isYes: boolean): KeyResult =>
    sheet.kind === "question"
      ? { browser: { ...browser, isWorking: true }, action: { _tag: "Answer", isYes } }
      : { browser: { ...browser, sheet: undefined } };
  const [yes, no] = [(): KeyResult => answer(true), (): KeyResult => answer(false)];
  return {
    ...moves(sheet.top, lines.length - room, room, (top) => to({ top })),
    ...(switches.length > 0 && { space: flip }),
    ...(switches.length > 1 && { up, down }),
    enter: yes,
    y: yes,
    escape: no,
    n: no,
    ...(sheet.kind === "conflict" && {
      enter: () => undoing(browser, { ...sheet.asked, sides: pickedSides(sheet) }),
      f: () => undoing(browser, { ...sheet.asked, sides: undefined, force: true }),
    }),
  };
}

function runsBindings(scene: BrowserScene): Bindings {
  const { browser, show } = scene;
  const { filter, rows, row } = browser;
  const open = (): KeyResult => {
    const file = filesOfRow(scene).findIndex((one) => filter && "path" in filter && pathsOf(one).includes(filter.path));
    const level = rows.length === 0 ? "runs" : file < 0 ? "files" : "diff";
    return { browser: { ...browser, level, file: Math.max(0, file), ...AT_THE_TOP } };
  };
  return {
    ...moves(row, rows.length - 1, roomOf(scene), (next) => ({ browser: { ...browser, row: next } })),
    enter: open,
    right: open,
    escape: () =>
      filter === undefined
        ? { browser, action: { _tag: "Close" } }
        : { browser: relisted(browser, { filter: undefined }, show) },
    u: () => undoing(browser, toHere(scene)),
    o: () => undoing(browser, onlyThis(scene)),
    "/": () => ({
      browser: { ...browser, typing: { of: "filter", text: filter && "words" in filter ? filter.words : "" } },
    }),
  };
}

function filesBindings(scene: BrowserScene): Bindings {
  const { browser, show } = scene;
  const to = (changes: Partial<Browser>): KeyResult => ({ browser: { ...browser, ...changes } });
  const [files, file] = [filesOfRow(scene), chosenFile(scene)];
  const isOfOneFile = browser.filter !== undefined && "path" in browser.filter;
  const back = (): KeyResult => to({ level: browser.level === "diff" && !isOfOneFile ? "files" : "runs" });
  if (file === undefined) return { escape: back, left: back };
  const open = (): KeyResult => to({ level: "diff", file: files.indexOf(file), ...AT_THE_TOP });
  return {
    escape: back,
    left: back,
    u: () => undoing(browser, onlyThis(scene, file)),
    f: () => ({ browser: { ...relisted(browser, { filter: { path: file.path } }, show), level: "runs" } }),
    e: () => ({ browser, action: { _tag: "Edit", path: file.path, line: 1, content: undefined } }),
    ...(browser.level === "diff"
      ? diffBindings(scene)
      : {
          ...moves(files.indexOf(file), files.length - 1, roomOf(scene), (next) => to({ file: next })),
          enter: open,
          right: open,
        }),
  };
}

function typed({ browser, show }: BrowserScene, typing: Typing, key: Key): Browser {
  const name = "name" in key ? key.name : undefined;
  const edits: Readonly<Record<string, string>> = {
    space: `${typing.text} `,
    backspace: Array.from(typing.text).slice(0, -1).join(""),
    "ctrl+w": typing.text.replace(/\S*\s*$/, ""),
    "ctrl+u": "",
  };
  const text = "text" in key ? typing.text + oneLine(key.text.replace(/\s/g, " ")) : (edits[key.name] ?? typing.text);
  const next = { ...browser, typing: name === "enter" || name === "escape" ? undefined : { ...typing, text } };
  if (typing.of === "filter")
    return relisted(next, { filter: name === "escape" || text.trim() === "" ? undefined : { words: text } }, show);
  if (name !== "enter") return next;
  const others = browser.comments.filter((comment) => comment !== typing.on);
  return {
    ...next,
    anchor: undefined,
    comments: text.trim() === "" ? others : [...others, { ...typing.on, text: text.trim() }],
  };
}

export function press(given: BrowserScene, key: Key): KeyResult {
  const scene = { ...given, browser: { ...given.browser, notice: undefined } };
  const { browser, now } = scene;
  if (browser.typing !== undefined) return { browser: typed(scene, browser.typing, key) };
  const name = "name" in key ? key.name : (ALIASES[key.text] ?? key.text);
  if (name === "q") return { browser, action: { _tag: "Close" } };
  if (browser.isWorking === true) return { browser };

  const { sheet, level } = browser;
  const everywhere: Bindings = {
    r: () => undoing(browser, { redo: true }),
    "?": () => ({ browser: { ...browser, sheet: HELP } }),
  };
  const bindings = sheet
    ? sheetBindings(scene, sheet)
    : { ...everywhere, ...(level === "runs" ? runsBindings : filesBindings)(scene) };
  // A name is never typed text, so "up" from the clipboard is no arrow.
  const step = "name" in key || key.text.length === 1 ? bindings[name]?.() : undefined;
  const isInSentence = now - (browser.strayAt ?? -Infinity) < TYPING_MS && step?.action !== undefined && "text" in key;
  if ("name" in key || (step !== undefined && !isInSentence)) return step ?? { browser };
  // Whoever types a word at a question has not read it.
  const stray = { ...browser, strayAt: now, notice: "That key does nothing here. ? lists the keys, and q closes." };
  return sheet?.kind === "question"
    ? { browser: { ...stray, isWorking: true }, action: { _tag: "Answer", isYes: false } }
    : { browser: stray };
}
