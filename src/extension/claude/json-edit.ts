// Changes a JSON file that a person has laid out, and leaves the rest of its text as it is.
import * as Predicate from "effect/Predicate";

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],]/g;
/** What leads up to a member's value, its key if it has one, the value, and the space behind it. */
const MEMBER = /^(\s*(?:("(?:[^"\\]|\\.)*")\s*:\s*)?)(.*\S)(\s*)$/s;

const holds = (source: string, value: unknown): boolean => JSON.stringify(JSON.parse(source)) === JSON.stringify(value);

/** What stands between the commas of one object or list. */
function membersOf(inside: string): ReadonlyArray<string> {
  const commas = [-1];
  let depth = 0;
  for (const { 0: token, index } of inside.matchAll(TOKEN)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (token === "," && depth === 0) commas.push(index);
  }
  return commas.map((comma, index) => inside.slice(comma + 1, commas[index + 1]));
}

/** `margin` starts a line at the depth of `source`, and `indent` goes one deeper. */
function respell(source: string, value: unknown, margin: string, indent: string): string {
  if (holds(source, value)) return source;
  const spell = (one: unknown, at: string): string => JSON.stringify(one, null, indent).replaceAll("\n", at);
  const inside = source.slice(1, -1).trimEnd();
  const isList = Array.isArray(value) && source.startsWith("[");
  if (inside === "" || !(isList || (Predicate.isObject(value) && source.startsWith("{")))) return spell(value, margin);

  const deeper = margin + indent;
  const wanted = Object.entries(value);
  const members = membersOf(inside).flatMap((member) => {
    const [, lead = "", key, old = "", trail = ""] = MEMBER.exec(member) ?? [];
    const index = wanted.findIndex(([name, one]) => (key === undefined ? holds(old, one) : holds(key, name)));
    // A list keeps its order only if what stays comes first.
    if (index < 0 || (isList && index > 0)) return [];
    return wanted.splice(index, 1).map(([, one]) => lead + respell(old, one, deeper, indent) + trail);
  });
  const label = (name: string): string => (isList ? "" : `${JSON.stringify(name)}:${indent === "" ? "" : " "}`);
  const added = wanted.map(([name, one]) => deeper + label(name) + spell(one, deeper));
  return source.charAt(0) + [...members, ...added].join(",") + source.slice(1 + inside.length);
}

/** A text of valid JSON, changed to hold `value`. What is new gets the indentation and line ends of the rest. */
export function withJsonValue(text: string, value: unknown): string {
  const source = text.trim();
  const [, lineEnd = "\n", indent = source === "{}" ? "  " : ""] = /(\r\n?|\n)([ \t]+)"/.exec(source) ?? [];
  return text.replace(source, () => respell(source, value, indent === "" ? "" : lineEnd, indent));
}
