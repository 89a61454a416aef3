// A text with its `@path` lines, and what is left of it once the model's context is taken into account.

export interface ImportLine {
  readonly written: string;
  readonly target: string;
}

export interface Passage {
  /** Derived from the text alone. A passage with no words of its own has none. */
  readonly key: string | undefined;
  readonly pieces: ReadonlyArray<string | { readonly written: string; readonly imported: Passage }>;
}

/** Cuts a text at each line that is only `@path`, outside fenced code. Joined by line feeds, the pieces are the text. */
export function splitImports(text: string): ReadonlyArray<string | ImportLine> {
  if (!text.includes("@")) return [text];
  const pieces: Array<Array<string> | ImportLine> = [];
  let fence: string | undefined;
  for (const written of text.split("\n")) {
    const line = written.trim();
    const marks = /^(?:`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[0];
    if (fence === undefined) fence = marks;
    else if (marks === line && marks.startsWith(fence)) fence = undefined;
    const target = fence === undefined ? /^ {0,3}@((?:\\ |\S){1,1024})\s*$/.exec(written)?.[1] : undefined;
    const last = pieces.at(-1);
    if (target !== undefined) pieces.push({ written, target: target.replaceAll("\\ ", " ") });
    else if (Array.isArray(last)) last.push(written);
    else pieces.push([written]);
  }
  return pieces.map((piece) => (Array.isArray(piece) ? piece.join("\n") : piece));
}

/** The keys of a passage and of all that it imports. */
export function keysOf({ key, pieces }: Passage): ReadonlyArray<string> {
  const imported = pieces.flatMap((piece) => (typeof piece === "string" ? [] : keysOf(piece.imported)));
  return key === undefined ? imported : [key, ...imported];
}

/** Turns passages into text for one message, so that no text stands in it that the model has already. */
export class Composer {
  readonly #isDue: (key: string) => boolean;
  /** Of all that has been composed. */
  readonly keys = new Set<string>();

  constructor(isDue: (key: string) => boolean) {
    this.#isDue = isDue;
  }

  /** `undefined` if nothing in it is due. An import that is not due stays a line. */
  compose(passage: Passage): string | undefined {
    if (!keysOf(passage).some((key) => !this.keys.has(key) && this.#isDue(key))) return undefined;
    if (passage.key !== undefined) this.keys.add(passage.key);
    return passage.pieces
      .map((piece) => (typeof piece === "string" ? piece : (this.compose(piece.imported) ?? piece.written)))
      .join("\n");
  }
}

export function wholeText(passage: Passage): string {
  return new Composer(() => true).compose(passage) ?? "";
}
