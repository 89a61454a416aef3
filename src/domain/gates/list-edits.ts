// Adding an item to a list in YAML, or taking one out, so that all else that was written there stays as it is.
import { isMap, isNode, isScalar, isSeq, type Node, parseDocument, type YAMLSeq } from "yaml";

export interface YamlEdit {
  readonly at: number;
  /** The end of what `text` replaces, if it replaces anything. */
  readonly upTo?: number;
  readonly text: string;
}

/** The values at a path of keys, in any letter case. A key may stand twice, and a mapping may be split into a list. */
function valuesAt(node: unknown, [key, ...rest]: ReadonlyArray<string>): Array<Node> {
  if (key === undefined) return isNode(node) && !(isScalar(node) && node.value === null) ? [node] : [];
  return (isSeq(node) ? node.items : [node])
    .flatMap((mapping) => (isMap(mapping) ? mapping.items : []))
    .filter((pair) => isScalar(pair.key) && String(pair.key.value).trim().toLowerCase() === key)
    .flatMap(({ value }) => valuesAt(value, rest));
}

const valuesIn = (yaml: string, keys: ReadonlyArray<string>): Array<Node> =>
  valuesAt(parseDocument(yaml, { uniqueKeys: false, logLevel: "error" }).contents, keys);

const startOf = (node: Node): number => node.range?.[0] ?? 0;
/** After its last character that is no space. */
const endOf = (yaml: string, node: Node): number => yaml.slice(0, node.range?.[1]).search(/(?<![ \t\r\n])[ \t\r\n]*$/);
const textBefore = (yaml: string, at: number): string => yaml.slice(yaml.lastIndexOf("\n", at - 1) + 1, at);
const endOfLine = (yaml: string, at: number): number => at + yaml.slice(at).search(/\r?\n|$/);

function intoFlowList(yaml: string, list: YAMLSeq, item: string, lineEnd: string): Array<YamlEdit> {
  const last = list.items.findLast(isNode);
  if (last === undefined) return [{ at: startOf(list) + 1, text: item }];
  const end = endOf(yaml, last);
  const indent = textBefore(yaml, startOf(last));
  const isOnItsOwnLine = indent.trim() === "" && endOfLine(yaml, end) < endOf(yaml, list);
  if (!isOnItsOwnLine) return [{ at: end, text: `, ${item}` }];
  // A comment beside the last item stays beside it.
  const line = { at: endOfLine(yaml, end), text: lineEnd + indent + item };
  const hasComma = yaml.slice(end).trimStart().startsWith(",");
  return hasComma ? [{ ...line, text: `${line.text},` }] : [{ at: end, text: "," }, line];
}

function intoBlockList(yaml: string, list: YAMLSeq, item: string, lineEnd: string): Array<YamlEdit> {
  const indent = " ".repeat(textBefore(yaml, startOf(list)).length);
  const end = endOf(yaml, list.items.findLast(isNode) ?? list);
  return [{ at: endOfLine(yaml, end), text: `${lineEnd}${indent}- ${item}` }];
}

/** One value in place of a list becomes a list. A text of several entries gains one more, which must be a `word`. */
function besideValue(yaml: string, value: Node, item: string, word: string, lineEnd: string): Array<Array<YamlEdit>> {
  const start = startOf(value);
  const end = endOf(yaml, value);
  const indent = /^ */.exec(textBefore(yaml, end))?.[0] ?? "";
  const style = isScalar(value) ? (value.type ?? "") : "";
  const inText = style.startsWith("BLOCK")
    ? { at: end, text: `${style === "BLOCK_FOLDED" ? "," : ""}${lineEnd}${indent}${word}` }
    : { at: style.startsWith("QUOTE") ? end - 1 : end, text: `, ${word}` };
  const asList = [
    { at: start, text: "[" },
    { at: end, text: `, ${item}]` },
  ];
  return [asList, [inText]];
}

/**
 * The ways to add to the list at `keys`, best first and each in the order of the text. The caller must check how the
 * result reads. `item` is the new entry as YAML, and `word` as bare text.
 */
export function waysToInsert(
  yaml: string,
  keys: ReadonlyArray<string>,
  { item, word }: { readonly item: string; readonly word: string },
  lineEnd: string,
): Array<Array<YamlEdit>> {
  const value = valuesIn(yaml, keys).at(-1);
  if (value === undefined) return [];
  if (!isSeq(value)) return besideValue(yaml, value, item, word, lineEnd);
  return [(value.flow === true ? intoFlowList : intoBlockList)(yaml, value, item, lineEnd)];
}

/** The ways to take `word` out of the list at `keys`, best first. The caller must check how the result reads. */
export function waysToRemove(yaml: string, keys: ReadonlyArray<string>, word: string): Array<Array<YamlEdit>> {
  return valuesIn(yaml, keys).flatMap((list) => {
    const item = (isSeq(list) ? list.items : [list]).filter(isScalar).find(({ value }) => value === word);
    if (item === undefined) return [];
    const [start, end] = [startOf(item), endOf(yaml, item)];
    if (item === list) return [[{ at: start, upTo: end, text: "[]" }]];
    // The item goes with its whole line, or with the dash before it, or with one of the commas beside it.
    const surroundings = [
      [/(?<=\n)[ \t]*(?:- +)?$/, /^,?[ \t]*\r?\n/],
      [/- +$/, /^[ \t]*/],
      [/$/, /^,[ \t]*/],
      [/(?:,[ \t]*)?$/, /^/],
    ] as const;
    return surroundings.flatMap(([before, after]) => {
      const [at, following] = [yaml.slice(0, start).search(before), after.exec(yaml.slice(end))];
      return at < 0 || following === null ? [] : [[{ at, upTo: end + following[0].length, text: "" }]];
    });
  });
}
