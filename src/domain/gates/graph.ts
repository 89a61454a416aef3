import { counted } from "../text/text.ts";

/** The imports from one place to another. A place is a module's directory or a package, as it is shown. */
export interface Edge {
  readonly from: string;
  readonly to: string;
  readonly violations: number;
}

/** Mermaid's entity codes keep any name inside its label. */
function label(text: string): string {
  return text.replace(/[^\p{L}\p{N}_/ .@()-]/gu, (character) => `#${character.codePointAt(0)};`);
}

/** A Mermaid flowchart. An edge with violations is red and says how many. */
export function flowchart(modules: ReadonlyArray<string>, unsorted: ReadonlyArray<Edge>): Array<string> {
  const edges = unsorted.toSorted((a, b) => (`${a.from}\0${a.to}` < `${b.from}\0${b.to}` ? -1 : 1));
  const places = new Set([...modules, ...edges.flatMap(({ from, to }) => [from, to])]);
  const ids = new Map([...places].map((place, index) => [place, `m${index}`]));
  const marked = edges.flatMap(({ violations }, index) => (violations > 0 ? [index] : []));
  return [
    "flowchart LR",
    ...[...ids].map(([place, id]) => `  ${id}["${label(place)}"]`),
    ...edges.map(({ from, to, violations }) => {
      const note = violations === 0 ? "" : `|"${counted(violations, "violation")}"|`;
      return `  ${ids.get(from)} -->${note} ${ids.get(to)}`;
    }),
    ...(marked.length === 0 ? [] : [`  linkStyle ${marked.join(",")} stroke:#d33,stroke-width:3px`]),
  ];
}
