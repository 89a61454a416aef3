import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { oneLine, printable } from "../../domain/index.ts";
import { foldRules } from "./folded-rules.ts";
import type { PiValues } from "./host.ts";
import { CONTEXT_MESSAGE, hasFiles, NOTE_MESSAGE, textOfContent } from "./stored.ts";

export function registerRenderers(pi: ExtensionAPI, { Text }: PiValues): void {
  pi.registerToolRenderer((_, next) => foldRules(next(), Text));
  pi.registerMessageRenderer(CONTEXT_MESSAGE, ({ content, details }, { expanded, outputPad }, theme) => {
    const heading = theme.fg(
      "muted",
      `📂 loaded ${oneLine(hasFiles(details) ? details.files.join(", ") : "directory context")}`,
    );
    return new Text(expanded ? `${heading}\n${printable(textOfContent(content))}` : heading, outputPad, 0);
  });
  pi.registerMessageRenderer(NOTE_MESSAGE, ({ content }, { outputPad }, theme) => {
    return new Text(theme.fg("muted", printable(textOfContent(content))), outputPad, 0);
  });
}
