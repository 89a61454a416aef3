// How pi draws what we add to the conversation. A rule in a tool's result becomes one line under the call.
import type { ExtensionAPI, ToolRenderers } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { oneLine, printable, withoutRules } from "../../domain/index.ts";
import type { PiValues } from "./host.ts";
import { CONTEXT_MESSAGE, hasFiles, NOTE_MESSAGE, textOfContent } from "./stored.ts";

const MOST_LINES = 5;

type FoldedRules = ReturnType<typeof withoutRules>["rules"];

class WithRules implements Component {
  readonly result: Component;
  readonly #rules: Component;

  constructor(result: Component, rules: Component) {
    this.result = result;
    this.#rules = rules;
  }

  render(width: number): Array<string> {
    return [...this.result.render(width), ...this.#rules.render(width)];
  }

  invalidate(): void {
    this.result.invalidate();
    this.#rules.invalidate();
  }
}

function linesOf(rules: FoldedRules, expanded: boolean): ReadonlyArray<string> {
  const lines = rules.map(({ file, text }) => `📏 rule ${oneLine(file)}${expanded ? `\n${printable(text)}` : ""}`);
  if (expanded || lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES - 1), `📏 ${lines.length - MOST_LINES + 1} more rules`];
}

/** A tool without a `renderResult` is left as it is, since pi does not let us wrap its plain view. */
export function foldRules(
  renderers: ToolRenderers | undefined,
  Text: PiValues["tui"]["Text"],
): ToolRenderers | undefined {
  const renderResult = renderers?.renderResult?.bind(renderers);
  if (renderers === undefined || renderResult === undefined) return renderers;
  return {
    ...renderers,
    renderResult: (result, options, theme, context) => {
      const rules: Array<FoldedRules[number]> = [];
      const content = result.content.flatMap((part, index) => {
        // The first part is the tool's own, and may quote anything, unless a rule refused the call.
        if (part.type !== "text" || (index === 0 && !(context.isError && part.text.startsWith("rules: ")))) return part;
        const found = withoutRules(part.text);
        rules.push(...found.rules);
        return found.rules.length === 0 ? part : found.rest === "" ? [] : { ...part, text: found.rest };
      });
      const last = context.lastComponent;
      const lastComponent = last instanceof WithRules ? last.result : last;
      const own = renderResult({ ...result, content }, options, theme, { ...context, lastComponent });
      if (rules.length === 0) return own;
      const lines = linesOf(rules, options.expanded).map((line) => theme.fg("muted", line));
      return new WithRules(
        own,
        new Text(lines.join("\n"), renderers.renderShell === "self" ? context.outputPad : 0, 0),
      );
    },
  };
}

export function registerRenderers(pi: ExtensionAPI, { tui: { Text } }: PiValues): void {
  pi.registerToolRenderer((_, next) => foldRules(next(), Text));
  pi.registerMessageRenderer(CONTEXT_MESSAGE, ({ content, details }, { expanded, outputPad }, theme) => {
    const files = hasFiles(details) ? details.files.join(", ") : "directory context";
    const heading = theme.fg("muted", `📂 loaded ${oneLine(files)}`);
    return new Text(expanded ? `${heading}\n${printable(textOfContent(content))}` : heading, outputPad, 0);
  });
  pi.registerMessageRenderer(NOTE_MESSAGE, ({ content }, { outputPad }, theme) => {
    return new Text(theme.fg("muted", printable(textOfContent(content))), outputPad, 0);
  });
}
