// Our two entries in a project's `.claude/settings.local.json`.
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { withJsonValue } from "./json-edit.ts";
import { whyNotJson } from "../../domain/index.ts";

type Json = Readonly<Record<string, unknown>>;

const OUR_PLUGIN = /^pi-belay-[0-9a-f]{8}@skills-dir$/;
const VARIABLE = "$PI_BELAY_MOD";
const NOT_LOADED =
  "pi-belay: its mod has not loaded, so nothing is guarded. It needs a Claude Code that runs mods. " +
  "Run belay install claude again, or belay uninstall claude.";

/** Claude Code says nothing of a mod that is missing or switched off, so a plain hook does. */
function watchdog(): Json {
  const hookSpecificOutput = { hookEventName: "UserPromptSubmit", additionalContext: `${NOT_LOADED} Tell the user.` };
  const output = JSON.stringify({ systemMessage: NOT_LOADED, hookSpecificOutput });
  return { type: "command", command: `[ -n "${VARIABLE}" ] || echo '${output}'` };
}

const isWatchdog = (hook: unknown): boolean => Predicate.isObject(hook) && String(hook["command"]).includes(VARIABLE);

function withoutWatchdog(group: unknown): ReadonlyArray<unknown> {
  if (!Predicate.isObject(group) || !Array.isArray(group["hooks"]) || !group["hooks"].some(isWatchdog)) return [group];
  const hooks = group["hooks"].filter((hook) => !isWatchdog(hook));
  return hooks.length === 0 ? [] : [{ ...group, hooks }];
}

/** A key goes with the last thing that it held. */
function withKey(object: Json, key: string, before: object, after: object): Json {
  if (JSON.stringify(before) === JSON.stringify(after)) return object;
  const { [key]: _, ...others } = object;
  return Object.keys(after).length === 0 ? others : { ...object, [key]: after };
}

function edit(settings: Json, mod: string | undefined): Result.Result<Json, string> {
  const { enabledPlugins: plugins = {}, hooks = {} } = settings;
  if (!Predicate.isObject(plugins)) return Result.fail("enabledPlugins is not an object");
  if (!Predicate.isObject(hooks)) return Result.fail("hooks is not an object");
  const { UserPromptSubmit: groups = [] } = hooks;
  if (!Array.isArray(groups)) return Result.fail("hooks.UserPromptSubmit is not a list");
  const others = Object.fromEntries(Object.entries(plugins).filter(([name]) => !OUR_PLUGIN.test(name)));
  const newPlugins = mod === undefined ? others : { ...others, [`${mod}@skills-dir`]: true };
  const newGroups = [...groups.flatMap(withoutWatchdog), ...(mod === undefined ? [] : [{ hooks: [watchdog()] }])];
  const newHooks = withKey(hooks, "UserPromptSubmit", groups, newGroups);
  return Result.succeed(withKey(withKey(settings, "enabledPlugins", plugins, newPlugins), "hooks", hooks, newHooks));
}

/**
 * The file's text with this mod switched on, or without any of ours; `undefined` is no file. Claude Code passes over a
 * file that is not strict JSON, comments too, so the failure says why no entry in it would work.
 */
export function withMod(text: string | undefined, mod: string | undefined): Result.Result<string | undefined, string> {
  // A file that never was ours is no reason to refuse an uninstall.
  if (mod === undefined && text?.includes("pi-belay") !== true) return Result.succeed(text);
  const body = text?.trim() ? text : `${text ?? ""}{}\n`;
  const parsed = Result.try({
    try: (): unknown => JSON.parse(body.trim()),
    catch: () => `it is not JSON, and Claude Code ignores such a file (${whyNotJson(body.replace("\uFEFF", ""))})`,
  });
  return Result.flatMap(parsed, (settings) => {
    if (!Predicate.isObject(settings)) return Result.fail("it does not hold an object");
    return Result.map(edit(settings, mod), (edited) => {
      if (edited === settings) return text;
      return Object.keys(edited).length === 0 ? undefined : withJsonValue(body, edited);
    });
  });
}
