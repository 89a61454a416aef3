import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { LIMITS } from "../../domain/limits.ts";
import { child, isWithin, resolve } from "../../domain/paths/paths.ts";
import { isInGitDirectory } from "../../domain/paths/secrets.ts";
import type { ConfigInput } from "../../domain/settings/config-input.ts";
import type { Problem } from "../../domain/text/problem.ts";
import { resolveSettings, type SettingsFile } from "../../domain/settings/resolve.ts";
import { type PartId, PARTS } from "../../domain/settings/parts.ts";
import type { Config, ShellAdapter } from "../../domain/settings/schema.ts";
import { decodeSaved, formatSize } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { realOrSame } from "./peek.ts";
import { Project, PROJECT_SETTINGS } from "./project.ts";

export class Settings extends Context.Service<
  Settings,
  {
    /** As read at the start. A `pi-rtk.json` turns `rtk.enabled: "auto"` into `true`. */
    readonly config: Config;
    /** Every known shell tool, also those that `config.rtk.tools` keeps from being rewritten. */
    readonly shellTools: ReadonlyMap<string, ShellAdapter>;
    readonly problems: ReadonlyArray<Problem>;
    /** The settings without those of the project. */
    readonly ofUser: Config;
    /** The settings as they would be if the project's settings file held this text. */
    configWith(projectText: string): Effect.Effect<Config>;
    /** The part's `enabled`, or what the user has switched it to since. */
    isOn(part: PartId): boolean;
    setOn(part: PartId, on: boolean): void;
  }
>()("pi-belay/Settings") {}

const make = Effect.fnUntraced(function* (
  overrides: ConfigInput | undefined,
): Effect.fn.Return<Settings["Service"], never, Environment | Files | Project> {
  const { agentDirectory, trusted } = yield* Environment;
  const files = yield* Files;
  const project = yield* Project;
  const sources: Array<SettingsFile> = [];
  const unread: Array<Problem> = [];

  const add = Effect.fnUntraced(function* (path: string, kind: SettingsFile["kind"], parts: ReadonlyArray<PartId>) {
    const file = project.show(path);
    const read = yield* Effect.result(files.read(path, { start: 0, length: LIMITS.documentBytes + 1 }));
    if (Result.isFailure(read)) {
      const { reason, message } = read.failure;
      if (reason !== "NotFound") unread.push({ file, message: message.replace(`${path}: `, "") });
    } else if (read.success.length > LIMITS.documentBytes) {
      unread.push({ file, message: `larger than ${formatSize(LIMITS.documentBytes)}; its settings are not used` });
    } else sources.push({ file, text: decodeSaved(read.success), kind, parts });
  });

  yield* add(child(agentDirectory, "pi-rtk.json"), "rtk", ["rtk"]);
  yield* add(child(agentDirectory, "settings.json"), "user", PARTS);
  const userSources = [...sources];
  const optionSources: Array<SettingsFile> =
    overrides === undefined
      ? []
      : [{ file: "the settings option", text: JSON.stringify({ belay: overrides }), kind: "user", parts: PARTS }];
  const ofUser = resolveSettings([...userSources, ...optionSources]).config;
  const { root, repository = root, settingsFile } = project;
  const file = project.show(settingsFile);
  const isOwn = settingsFile === child(root, PROJECT_SETTINGS);
  // Gate settings govern only the project's own files, so they need no trust.
  const parts: ReadonlyArray<PartId> = trusted && isOwn ? PARTS : ["gates"];
  yield* add(settingsFile, "project", parts);

  const resolveWith = Effect.fnUntraced(function* (read: ReadonlyArray<SettingsFile>) {
    const resolved = resolveSettings([...read, ...optionSources]);
    const { gates } = resolved.config;
    if (gates.sourceRoot === null || gates.sourceRoot === ofUser.gates.sourceRoot) return resolved;
    // A cloned project must not have us search the user's home directory for descriptors, and quote them.
    const real = yield* realOrSame(files, resolve(root, gates.sourceRoot.replaceAll("\\", "/")));
    if (isOwn && isWithin(repository, real) && !isInGitDirectory(repository, real)) return resolved;
    // The `sourceRoot` of a file further up is meant for that directory. Without it the whole repository is covered.
    Object.assign(gates, { sourceRoot: ofUser.gates.sourceRoot });
    const outside = { file, message: "gates.sourceRoot is not used: it leads outside the repository" };
    return isOwn ? { ...resolved, problems: [outside, ...resolved.problems] } : resolved;
  });

  const { config, shellTools, problems } = yield* resolveWith(sources);
  const switches = new Map(PARTS.map((part) => [part, config[part].enabled !== false]));
  return {
    config,
    shellTools,
    problems: [...unread, ...problems],
    ofUser,
    configWith: (text) =>
      Effect.map(resolveWith([...userSources, { file, text, kind: "project", parts }]), (then) => then.config),
    isOn: (part) => switches.get(part) === true,
    setOn: (part, on) => void switches.set(part, on),
  };
});

/** `overrides` win over the files. */
export function settingsLayer(overrides?: ConfigInput): Layer.Layer<Settings, never, Environment | Files | Project> {
  return Layer.effect(Settings, make(overrides));
}
