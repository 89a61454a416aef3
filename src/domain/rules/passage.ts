// A text with its imports, and what is left of it once the model's context is taken into account.

/** A line that was only `@path` gives way to the file. For a `mention` among other words, the file follows the text. */
export interface PassageImport {
  readonly place: "line" | "mention";
  readonly written: string;
  readonly path: string;
  readonly imported: Passage;
}

export interface Passage {
  /** Derived from the text alone. A passage with no words of its own has none. */
  readonly key: string | undefined;
  readonly pieces: ReadonlyArray<string | PassageImport>;
}

export function importsOf({ pieces }: Passage): ReadonlyArray<PassageImport> {
  return pieces.filter((piece) => typeof piece !== "string");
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

  /** `undefined` if nothing in it is due. An import that is not due stays as it is written. */
  compose(passage: Passage): string | undefined {
    if (!keysOf(passage).some((key) => !this.keys.has(key) && this.#isDue(key))) return undefined;
    if (passage.key !== undefined) this.keys.add(passage.key);
    return passage.pieces.flatMap((piece) => (typeof piece === "string" ? piece : this.#expand(piece))).join("\n");
  }

  #expand({ place, written, imported }: PassageImport): ReadonlyArray<string> {
    const text = this.compose(imported);
    if (place === "line") return [text ?? written];
    return text === undefined ? [] : ["", `Contents of ${written}:`, text];
  }
}

export function wholeText(passage: Passage): string {
  return new Composer(() => true).compose(passage) ?? "";
}
