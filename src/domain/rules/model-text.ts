// All that the model reads from this part.
import { shortPath } from "../paths/paths.ts";
import { clipped, insideTag, oneLine, someOf } from "../text/text.ts";
import type { Composer, Passage } from "./passage.ts";
import type { LoadedRule } from "./rule.ts";

const DESCRIPTION_LENGTH = 1024;

const CATALOG_LEAD = "Rules on demand. Read the file when its subject bears on your work:";
const PWD_HINT =
  "Instructions for a directory are sent when you work in it. After a `cd` to a variable or a computed path, " +
  "add `&& pwd` so that they can be found.";

const DELIVERY_LEAD = "rules: what follows applies to ";

const inLine = (text: string): string => insideTag(oneLine(text));

/** One block for each file of which something is due. Its path starts where the model's tools do. */
export function dueBlocks(
  tag: "rule" | "context",
  files: ReadonlyArray<{ readonly path: string; readonly passage: Passage | undefined }>,
  composer: Composer,
  launchDirectory: string,
): Array<string> {
  return files.flatMap(({ path, passage }) => {
    const text = passage && composer.compose(passage);
    if (text === undefined) return [];
    const file = inLine(shortPath(launchDirectory, path)).replaceAll('"', "&quot;");
    return [`<belay-${tag} file="${file}">\n${insideTag(text)}\n</belay-${tag}>`];
  });
}

export function catalogLine({ name, description, path }: LoadedRule, launchDirectory: string): string {
  const cut = clipped(description, DESCRIPTION_LENGTH);
  return inLine(`- ${name}${cut === "" ? "" : `: ${cut}`} (${shortPath(launchDirectory, path)})`);
}

export function catalog(lines: ReadonlyArray<string>): ReadonlyArray<string> {
  return lines.length === 0 ? [] : [[CATALOG_LEAD, ...lines].join("\n")];
}

export function rulesPrompt(
  imports: ReadonlyArray<string>,
  always: ReadonlyArray<string>,
  catalogLines: ReadonlyArray<string>,
  navigation: boolean,
): string | undefined {
  const parts = [
    ...(imports.length === 0 ? [] : ["Your instructions import these files with `@path`.", ...imports]),
    ...(always.length === 0 ? [] : ["Follow these rules in all your work here.", ...always]),
    ...catalog(catalogLines),
    ...(navigation ? [PWD_HINT] : []),
  ];
  return parts.length === 0 ? undefined : parts.join("\n\n");
}

const listed = (paths: ReadonlyArray<string>, launchDirectory: string): string =>
  someOf([...new Set(paths.map((path) => inLine(shortPath(launchDirectory, path))))], 3);

export function deliveryText(
  touched: ReadonlyArray<string>,
  blocks: ReadonlyArray<string>,
  launchDirectory: string,
): string {
  const lead = `${DELIVERY_LEAD}${listed(touched, launchDirectory)} and files like it.`;
  return [`${lead} Keep to it, and mend any change of yours that does not.`, ...blocks].join("\n\n");
}

/** No rule's text holds such a tag. */
const RULE_BLOCK = /\n\n<belay-rule file="([^"\n]*)">\n([^]*?)\n<\/belay-rule>/g;

/** Takes the rules out of a delivery or a refusal again, for a screen. */
export function withoutRules(text: string): {
  readonly rest: string;
  readonly rules: ReadonlyArray<{ readonly file: string; readonly text: string }>;
} {
  const rules = Array.from(text.matchAll(RULE_BLOCK), ([, file = "", body = ""]) => ({
    file: file.replaceAll("&quot;", '"'),
    text: body,
  }));
  const lines = text.replace(RULE_BLOCK, "").split("\n");
  const rest = lines.filter((line) => !line.startsWith(DELIVERY_LEAD)).join("\n");
  return { rest: rest.trimEnd(), rules };
}

/** With no blocks, the rules' text is in the result of another call of the same turn. */
export function holdText(
  path: string,
  rules: ReadonlyArray<LoadedRule>,
  blocks: ReadonlyArray<string>,
  launchDirectory: string,
): string {
  const sources = rules.map((rule) => rule.path);
  const lead =
    `rules: ${listed([path], launchDirectory)} was not changed, because you must first see ` +
    `${listed(sources, launchDirectory)}. Read the text ${blocks.length > 0 ? "below" : "in this turn's other results"}, ` +
    "then make the call again, changed if the rules ask for it.";
  return [lead, ...blocks].join("\n\n");
}

export function contextText(blocks: ReadonlyArray<string>): string {
  const lead =
    "rules: instructions from the directories that you have entered, deepest first. " +
    "Follow each for the files below its directory; where two disagree, the deeper one wins.";
  return [lead, ...blocks].join("\n\n");
}
