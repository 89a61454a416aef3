// `/promise` exports this type, so this file imports nothing. A test holds it equal to the schemas in schema.ts.

/** What may stand under the key `belay` of a settings file. */
export type ConfigInput = Readonly<{
  ask?: "auto" | boolean;
  askSeconds?: number;
  gates?: Readonly<{
    enabled?: boolean;
    descriptorFileName?: string;
    descriptorReadonly?: "file" | "frontmatter" | "off";
    sourceRoot?: string | null;
    shell?: "report" | "revert" | "off";
    imports?: "check" | "off";
    typeImports?: "check" | "ignore";
    exempt?: ReadonlyArray<string>;
    systemPrompt?: boolean;
    impliedInterface?: boolean;
  }>;
  rules?: Readonly<{
    enabled?: boolean;
    redeliver?: boolean;
    beforeWrite?: boolean;
    navigation?: boolean;
    unscopedClaudeRules?: "on-demand" | "always";
  }>;
  rtk?: Readonly<{
    enabled?: "auto" | boolean;
    exclude?: ReadonlyArray<string>;
    pipelines?: boolean;
    tools?: Record<string, false | { commandField: string; shellField?: string; ttyField?: string; cwdField?: string }>;
  }>;
  freshness?: Readonly<{
    enabled?: boolean;
    tools?: Record<string, false | { pathField: string; when?: Record<string, boolean | string | number> }>;
    strict?: boolean;
  }>;
  snapshots?: Readonly<{
    enabled?: boolean;
    maxFileMB?: number;
    maxFiles?: number;
    maxStoreMB?: number;
    keepDays?: number;
    exclude?: ReadonlyArray<string>;
    rescueMB?: number;
  }>;
  checkpoints?: NonNullable<ConfigInput["snapshots"]>;
  loop?: Readonly<{ enabled?: boolean; repeats?: number; stopAfter?: number }>;
}>;
