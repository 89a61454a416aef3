import { applyIntent } from "./changes.ts";
import { expandWord } from "./expand.ts";
import type { AskingDisk } from "./questions.ts";
import { believe, mayDoAnything, unproved } from "./reach.ts";
import { pathInShell, type ShellProcess } from "./state.ts";
import type { Redirect } from "./statements.ts";

export interface Streams {
  /** The text on standard input, if a here-document gives it. */
  input: string | undefined;
  /** The same as it is written, variables and all. */
  code: string | undefined;
  /** Standard input comes from a pipe or a redirection. */
  isFed: boolean;
  /** Standard output goes somewhere else than it would have. */
  diverted: boolean;
  /** The file that standard output replaces. */
  replaced: string | undefined;
}

export function* applyRedirects(
  scope: ShellProcess,
  redirects: ReadonlyArray<Redirect>,
  input: string | undefined,
  isPiped: boolean,
): AskingDisk<Streams> {
  const { found } = scope.run;
  const streams: Streams = { input, code: input, isFed: isPiped, diverted: false, replaced: undefined };
  let errorsDiverted = false;
  for (const { operator, target, body, descriptor = operator.startsWith("<") ? "0" : "1" } of redirects) {
    if (descriptor === "0") {
      streams.input = body?.content;
      streams.code = operator === "<<<" ? target?.text.slice(1, -1) : body?.text;
      streams.isFed = true;
    }
    // The reader does not follow the commands in a here-document, and `{name}>` sets a variable.
    if (body?.isActive || descriptor.startsWith("{")) mayDoAnything(scope);
    // `>/dev/stdout` opens anew, for writing, whatever file stands behind that stream.
    if (operator.startsWith("<") && descriptor !== "0") unproved(scope);
    if (body?.substitutes) found.diverts.add("substitution");
    if (target === undefined || operator.startsWith("<<") || operator === "<&") continue;
    const fields = yield* expandWord(scope, target.text);
    // With several fields the shell refuses the command.
    const word = fields.length === 1 ? fields[0] : undefined;
    const isCopy = operator === ">&" && /^(?:\d+-?|-)$/.test(word ?? "");
    if (isCopy && !/^[12-]$/.test(word ?? "")) unproved(scope);
    const path = isCopy ? undefined : pathInShell(scope, word);
    if (path !== undefined) found.named.add(path);
    if (!isCopy && path === undefined) scope.run.reach.opaque = true;
    if (operator === "<>" || (operator !== "<" && /[*?[]/.test(target.text))) unproved(scope);
    if (operator !== "<" && target.text.includes("$")) believe(scope);
    // `<>` opens a file for both, and only as standard output is it sure to be written.
    if (operator === "<" || (operator === "<>" && descriptor !== "1")) continue;
    if (!isCopy)
      yield* applyIntent(scope, { verb: "write", targets: [word], keepsContent: operator.endsWith(">>") }, operator);
    const joinsErrors = isCopy ? word === "2" : word === "/dev/stderr";
    const stays = (isCopy ? word === "1" : word === "/dev/stdout") || (joinsErrors && !errorsDiverted);
    if (stays) continue;
    if (descriptor === "2") errorsDiverted = true;
    if (descriptor !== "1") continue;
    found.diverts.add("file");
    streams.diverted = true;
    streams.replaced = operator.endsWith(">>") || operator === "<>" ? undefined : path;
  }
  return streams;
}
