import type { HereDoc } from "unbash";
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
}

export function bodyOf({ operator, delimiter, body, closing }: HereDoc): HereDocumentBody {
  const text = operator === "<<-" ? body.text.replace(/(?<=^|\n)\t+/g, "") : body.text;
  if (delimiter?.quoted === true) return { text, isActive: false, content: closing && text, substitutes: false };
  const active = text.replace(/\\[^]/g, "  ");
  const expands = /`|\$[\w{([@*#?$!-]/.test(active);
  return {
    text,
    isActive: runsCode(text),
    content: expands ? undefined : closing && text.replace(/\\(?:\n|([$`\\]))/g, "$1"),
    substitutes: /`|\$\(/.test(active),
  };
}
