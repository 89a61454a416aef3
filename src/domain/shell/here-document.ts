import { runsCode } from "./reach.ts";

export interface HereDocumentBody {
  /** As written. */
  readonly text: string;
  /** Whether expanding it may run a command or set a variable. */
  readonly isActive: boolean;
  /** `undefined` if the shell would expand something in it, or if nothing closes it. */
  readonly content: string | undefined;
  /** Whether a command's output becomes part of it. */
  readonly substitutes: boolean;
  /** The end of the closing line, before its line feed. */
  readonly end: number;
}

function expanded(text: string, end: number): HereDocumentBody {
  const active = text.replace(/\\[^]/g, "  ");
  const content = text.replace(/\\(?:\n|([$`\\]))/g, "$1");
  return {
    text,
    isActive: runsCode(text),
    content: /`|\$[\w{([@*#?$!-]/.test(active) ? undefined : content,
    substitutes: /`|\$\(/.test(active),
    end,
  };
}

/** Reads the body that starts at `start`, for a redirection such as `<<-` `'EOF'`. */
export function readHereDocument(source: string, start: number, operator: string, word: string): HereDocumentBody {
  const delimiter = word.replace(/['"\\]/g, "");
  let text = "";
  for (let position = start; position < source.length;) {
    const feed = source.indexOf("\n", position);
    const end = feed < 0 ? source.length : feed;
    const written = source.slice(position, end);
    const line = operator === "<<-" ? written.replace(/^\t+/, "") : written;
    if (line === delimiter)
      return word === delimiter
        ? expanded(text, end)
        : { text, isActive: false, content: text, substitutes: false, end };
    text += `${line}\n`;
    position = end + 1;
  }
  return {
    text,
    isActive: word === delimiter && runsCode(text),
    content: undefined,
    substitutes: false,
    end: source.length,
  };
}
