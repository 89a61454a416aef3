// A copy of a tree-sitter tree in one typed array. Reading the tree itself takes a call into WebAssembly for each
// property of each node, and a search of it builds an object for each node. The copy is made in one walk, and lets the
// tree be freed at once.
import type { Language, TreeCursor } from "web-tree-sitter";
import { countAtMost, lineFinder } from "../../../domain/source/lines.ts";
import type { Cut, SyntaxNode } from "../../../domain/syntax.ts";

// A node is a row of four numbers, and the rows are in source order. `AFTER` is the row after the node's last descendant.
const [KIND_AND_FIELD, START, END, AFTER, ROW] = [0, 1, 2, 3, 4];

/** A grammar's names for the numbers in a tree. */
export interface Vocabulary {
  readonly kinds: ReadonlyArray<string>;
  readonly isNamed: ReadonlyArray<boolean>;
  readonly fields: ReadonlyMap<string | null, number>;
  /** For each kind's number, 1 if it is a named one of these. */
  maskOf(kinds: ReadonlyArray<string>): Uint8Array;
}

export function vocabularyOf(language: Language): Vocabulary {
  // tree-sitter numbers its errors 65535. Here they come right after the grammar's own kinds.
  const kinds = [...language.types, "ERROR"];
  const isNamed = kinds.map((kind, id) => kind === "ERROR" || language.nodeTypeIsNamed(id));
  const masks = new Map<string, Uint8Array>();
  return {
    kinds,
    isNamed,
    fields: new Map(language.fields.map((name, id) => [name, id])),
    maskOf(wanted) {
      const key = wanted.join();
      const mask = masks.get(key) ?? Uint8Array.from(kinds, (kind, id) => Number(isNamed[id] && wanted.includes(kind)));
      masks.set(key, mask);
      return mask;
    },
  };
}

interface FlatTree {
  readonly rows: Uint32Array;
  readonly text: string;
  readonly vocabulary: Vocabulary;
  readonly lineAt: (offset: number) => number;
}

class FlatNode implements SyntaxNode {
  readonly #tree: FlatTree;
  readonly #row: number;

  constructor(tree: FlatTree, row: number) {
    this.#tree = tree;
    this.#row = row;
  }

  get kind(): string {
    return this.#tree.vocabulary.kinds[this.#read(this.#row, KIND_AND_FIELD) & 0xffff] ?? "";
  }
  get named(): boolean {
    return this.#tree.vocabulary.isNamed[this.#read(this.#row, KIND_AND_FIELD) & 0xffff] === true;
  }
  get text(): string {
    return this.#tree.text.slice(this.start, this.end);
  }
  get start(): number {
    return this.#read(this.#row, START);
  }
  get end(): number {
    return this.#read(this.#row, END);
  }
  get line(): number {
    return this.#tree.lineAt(this.start);
  }
  get children(): ReadonlyArray<SyntaxNode> {
    return this.#childrenIn(undefined);
  }
  field(name: string): SyntaxNode | undefined {
    return this.fields(name)[0];
  }
  fields(name: string): ReadonlyArray<SyntaxNode> {
    const field = this.#tree.vocabulary.fields.get(name);
    return field === undefined ? [] : this.#childrenIn(field);
  }
  findAll(kinds: ReadonlyArray<string>): ReadonlyArray<SyntaxNode> {
    const mask = this.#tree.vocabulary.maskOf(kinds);
    const found: Array<SyntaxNode> = [];
    for (let row = this.#row, after = this.#read(row, AFTER); row < after; row += ROW) {
      if (mask[this.#read(row, KIND_AND_FIELD) & 0xffff] === 1) found.push(new FlatNode(this.#tree, row));
    }
    return found;
  }
  #childrenIn(field: number | undefined): Array<SyntaxNode> {
    const found: Array<SyntaxNode> = [];
    for (let row = this.#row + ROW, after = this.#read(this.#row, AFTER); row < after; row = this.#read(row, AFTER)) {
      if (field === undefined || this.#read(row, KIND_AND_FIELD) >>> 16 === field)
        found.push(new FlatNode(this.#tree, row));
    }
    return found;
  }
  #read(row: number, column: number): number {
    return this.#tree.rows[row + column] ?? 0;
  }
}

/** Turns offsets in a text with these cuts into offsets in the whole text. A node in a filler gets all of its cut. */
function moveIntoWholeText(rows: Uint32Array, cuts: ReadonlyArray<Cut>): void {
  let removed = 0;
  const fillers = cuts.map(({ start, end, filler = "" }) => {
    const at = start - removed;
    removed += end - start - filler.length;
    return { start, end, at, after: at + filler.length, removed };
  });
  const starts = fillers.map(({ at }) => at);
  for (let row = 0; row < rows.length; row += ROW) {
    const [start = 0, end = 0] = [rows[row + START], rows[row + END]];
    const [first, last] = [fillers[countAtMost(starts, start) - 1], fillers[countAtMost(starts, end - 1) - 1]];
    if (first !== undefined) rows[row + START] = start < first.after ? first.start : start + first.removed;
    if (last !== undefined) rows[row + END] = end <= last.after ? last.end : end + last.removed;
  }
}

/** The root of a copy of the tree that `cursor` stands at the top of, and that has `size` nodes. */
export function flatCopy(
  cursor: TreeCursor,
  size: number,
  { text, cuts }: { readonly text: string; readonly cuts: ReadonlyArray<Cut> },
  vocabulary: Vocabulary,
): SyntaxNode {
  const rows = new Uint32Array(size * ROW);
  const errorKind = vocabulary.kinds.length - 1;
  /** The rows of the nodes above the cursor. */
  const open: Array<number> = [];
  let next = 0;
  do {
    const row = next;
    rows[row + KIND_AND_FIELD] = Math.min(cursor.nodeTypeId, errorKind) | (cursor.currentFieldId << 16);
    rows[row + START] = cursor.startIndex;
    rows[row + END] = cursor.endIndex;
    rows[row + AFTER] = next += ROW;
    if (cursor.gotoFirstChild()) open.push(row);
    else while (!cursor.gotoNextSibling() && cursor.gotoParent()) rows[(open.pop() ?? 0) + AFTER] = next;
  } while (open.length > 0);
  if (cuts.length > 0) moveIntoWholeText(rows, cuts);
  return new FlatNode({ rows, text, vocabulary, lineAt: lineFinder(text) }, 0);
}
