import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { LIMITS } from "../limits.ts";
import type { Problem } from "../text/problem.ts";
import { type JsonObject, keyLinesOf, knownKey, readJsonObject } from "./json.ts";
import { type PartId, PART_NAMES, partNamed, PARTS } from "./parts.ts";
import { BUILT_IN_ADAPTERS, type Config, DEFAULTS, GENERAL, SECTIONS, ShellAdapter, WritingTool } from "./schema.ts";
import { readToolEntry, readValue, unknownKey, type ValueSchema } from "./values.ts";

export interface SettingsFile {
  /** As it is shown. */
  readonly file: string;
  readonly text: string;
  /** `rtk` is a `pi-rtk.json`. The others are a `settings.json`; the user's holds no `module-gate` key. */
  readonly kind: "rtk" | "user" | "project";
  /** The parts that it may set. */
  readonly parts: ReadonlyArray<PartId>;
}

export interface ResolvedSettings {
  readonly config: Config;
  readonly shellTools: ReadonlyMap<string, ShellAdapter>;
  readonly problems: ReadonlyArray<Problem>;
}

/** One key of one file, with the keys that lead to it as they were written. */
interface Assignment {
  /** None for a general setting. */
  readonly part: PartId | undefined;
  readonly name: string;
  readonly value: unknown;
  readonly keys: ReadonlyArray<string>;
  readonly isOlderForm: boolean;
}

/** The keys of a settings file that are ours. */
const OUR_SETTINGS_KEYS = ["belay", "module-gate", "module-gates"] as const;

type Complain = (keys: ReadonlyArray<string>, message: string) => void;

const OLDER_GATE_KEYS: Readonly<Record<string, string>> = {
  moduleDescriptorFileName: "descriptorFileName",
  moduleDescriptorReadonly: "descriptorReadonly",
  sourceRoot: "sourceRoot",
  disableSystemPrompt: "systemPrompt",
  disableModuleInterfaceImportGate: "impliedInterface",
};

/** The entries of an object whose keys are among `names`; the others earn a complaint. */
function* entriesOf<K extends string>(
  value: unknown,
  names: ReadonlyArray<K>,
  keys: ReadonlyArray<string>,
  complain: Complain,
): Generator<{ name: K; value: unknown; keys: ReadonlyArray<string> }> {
  if (!Predicate.isObject(value)) return complain(keys, "it must be an object");
  for (const [key, inner] of Object.entries(value)) {
    const name = knownKey(key, names);
    if (name !== undefined) yield { name, value: inner, keys: [...keys, key] };
    else if (key !== "$schema") complain([...keys, key], unknownKey(key, names));
  }
}

function* assignmentsIn(source: SettingsFile, json: object, complain: Complain): Generator<Assignment> {
  if (source.kind === "rtk") {
    for (const entry of entriesOf(json, ["tools"], [], complain)) yield { ...entry, part: "rtk", isOlderForm: true };
    return;
  }
  for (const [key, value] of Object.entries(json)) {
    const top = knownKey(key, OUR_SETTINGS_KEYS);
    if (top === "belay") {
      const names = [...PART_NAMES, ...Object.keys(GENERAL)];
      for (const { name, value: section, keys } of entriesOf(value, names, [key], complain)) {
        const part = partNamed(name);
        // They govern every part, so only a file that may set every part may set them.
        if (part === undefined && source.parts.length === PARTS.length)
          yield { part, name, value: section, keys, isOlderForm: false };
        if (part === undefined || !source.parts.includes(part)) continue;
        const written = typeof section === "boolean" ? { enabled: section } : section;
        for (const entry of entriesOf(written, Object.keys(SECTIONS[part]), keys, complain)) {
          yield { ...entry, part, isOlderForm: false };
        }
      }
    } else if (top !== undefined && source.kind === "project" && source.parts.includes("gates")) {
      for (const { name, value: given, keys } of entriesOf(value, Object.keys(OLDER_GATE_KEYS), [key], complain)) {
        const flag = name.startsWith("disable") && readValue(SECTIONS.gates.systemPrompt, given);
        const meant = flag !== false && Result.isSuccess(flag) ? flag.success === false : given;
        yield { part: "gates", name: OLDER_GATE_KEYS[name] ?? name, value: meant, keys, isOlderForm: true };
      }
    }
  }
}

/** Besides a table, `freshness.tools` takes a name or a list of names, and a path field in place of an entry. */
function toolEntries(part: PartId, value: unknown): ReadonlyArray<readonly [string, unknown]> | undefined {
  if (part === "rtk") return Predicate.isObject(value) ? Object.entries(value) : undefined;
  const entries = Predicate.isObject(value)
    ? Object.entries(value)
    : [value].flat().map((name) => [name, DEFAULTS.freshness.tools[String(name)] ?? "path"] as const);
  const named = entries.flatMap(([name, entry]) =>
    typeof name === "string" ? [[name, typeof entry === "string" ? { pathField: entry } : entry] as const] : [],
  );
  return named.length === entries.length ? named : undefined;
}

/** What a settings file holds under our keys, for comparing two versions of it. A file that cannot be read holds nothing. */
export function ourSettingsIn(text: string): JsonObject {
  const json = text.length > LIMITS.documentBytes ? {} : Result.getOrElse(readJsonObject(text), () => ({}));
  return Object.fromEntries(Object.entries(json).filter(([key]) => knownKey(key, OUR_SETTINGS_KEYS) !== undefined));
}

/** Later files win over earlier ones, and any `belay` key wins over the forms of the extensions that we replace. */
export function resolveSettings(sources: ReadonlyArray<SettingsFile>): ResolvedSettings {
  const problems: Array<Problem> = [];
  const found = sources.flatMap((source) => {
    const json = readJsonObject(source.text);
    if (Result.isFailure(json)) {
      const { line, message } = json.failure;
      problems.push({ file: source.file, line, message: `${message}; its settings are not used` });
      return [];
    }
    let complaints = 0;
    let lineOf: ReturnType<typeof keyLinesOf> | undefined;
    const complain: Complain = (keys, message) => {
      if (++complaints > LIMITS.complaintsPerFile) return;
      lineOf ??= keyLinesOf(source.text);
      problems.push({ file: source.file, line: lineOf(keys), message: `${keys.join(".")}: ${message}` });
    };
    return Array.from(assignmentsIn(source, json.success, complain), (assignment) => ({ ...assignment, complain }));
  });

  const config = structuredClone(DEFAULTS);
  if (sources.some(({ kind }) => kind === "rtk")) Object.assign(config.rtk, { enabled: true });
  const shellTools = new Map(Object.entries(BUILT_IN_ADAPTERS));
  const olderFirst = found.sort((a, b) => Number(b.isOlderForm) - Number(a.isOlderForm));
  for (const { part, name, value, keys, complain } of olderFirst) {
    if (name === "tools" && (part === "rtk" || part === "freshness")) {
      const entries = toolEntries(part, value);
      if (entries === undefined) complain(keys, "it must be an object with an entry for each tool");
      const tools = new Map<string, unknown>(Object.entries(config[part].tools));
      for (const [tool, entry] of entries ?? []) {
        const read = readToolEntry((part === "rtk" ? ShellAdapter : WritingTool).fields, entry);
        if (Result.isFailure(read)) complain([...keys, tool], `the whole entry is ignored: ${read.failure}`);
        else tools.set(tool, read.success);
      }
      Object.assign(config[part], { tools: Object.fromEntries(tools) });
      for (const [tool, adapter] of Object.entries(config.rtk.tools))
        if (adapter !== false) shellTools.set(tool, adapter);
    } else {
      const schemas: Readonly<Record<string, ValueSchema>> = part === undefined ? GENERAL : SECTIONS[part];
      const schema = schemas[name];
      const read =
        schema === undefined ? Result.fail(unknownKey(name, Object.keys(schemas))) : readValue(schema, value);
      if (Result.isFailure(read)) complain(keys, read.failure);
      else Object.assign(part === undefined ? config : config[part], { [name]: read.success });
    }
  }
  return { config, shellTools, problems };
}
