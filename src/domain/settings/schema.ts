import * as Schema from "effect/Schema";

const flag = (description: string): Schema.Boolean => Schema.Boolean.annotate({ description });
const list = (description: string): Schema.$Array<Schema.String> =>
  Schema.Array(Schema.String).annotate({ description });
const amount = (description: string): Schema.Finite =>
  Schema.Finite.annotate({ description }).check(Schema.isGreaterThan(0));
const times = (description: string): Schema.Int =>
  Schema.Int.annotate({ description }).check(Schema.isGreaterThanOrEqualTo(2));
const enabled = flag("Whether this part is switched on.");

/** Which input fields of a shell tool hold what. */
export const ShellAdapter = Schema.Struct({
  commandField: Schema.NonEmptyString,
  shellField: Schema.optionalKey(Schema.NonEmptyString),
  ttyField: Schema.optionalKey(Schema.NonEmptyString),
  cwdField: Schema.optionalKey(Schema.NonEmptyString),
});
export type ShellAdapter = typeof ShellAdapter.Type;

/** A tool that rewrites the file named by `pathField`, in calls whose input has the values of `when`. */
export const WritingTool = Schema.Struct({
  pathField: Schema.NonEmptyString,
  when: Schema.optionalKey(Schema.Record(Schema.String, Schema.Union([Schema.Boolean, Schema.String, Schema.Finite]))),
});
export type WritingTool = typeof WritingTool.Type;

/** The settings that belong to no one part. */
export const GENERAL = {
  ask: Schema.Literals(["auto", true, false]).annotate({
    description:
      'Who is asked what is theirs to decide: with "auto" a user at the terminal, with true an RPC client too.',
  }),
  askSeconds: amount("How long a question waits. No answer is a no."),
} as const;

/** The other settings, by part. */
export const SECTIONS = {
  gates: {
    enabled,
    descriptorFileName: Schema.String.annotate({ description: "The name of a descriptor, in any letter case." }).check(
      Schema.isPattern(/^[^/\\]+$/u, { expected: "a file name without a directory" }),
    ),
    descriptorReadonly: Schema.Literals(["file", "frontmatter", "off"]).annotate({
      description: "How much of a descriptor the agent may not change.",
    }),
    sourceRoot: Schema.NullOr(Schema.String).annotate({
      description:
        'The directory that gates cover; "" is the whole project. Unset, every descriptor counts, wherever it lies.',
    }),
    shell: Schema.Literals(["report", "revert", "off"]).annotate({
      description: "What happens when a shell command or another tool breaks a contract.",
    }),
    imports: Schema.Literals(["check", "off"]).annotate({ description: "Whether imports are judged." }),
    typeImports: Schema.Literals(["check", "ignore"]).annotate({ description: "Whether imports of types are judged." }),
    exempt: list("Globs, from the project's root, of files that are free of the export and import gates."),
    systemPrompt: flag("Whether the system prompt explains contracts."),
    impliedInterface: flag("Outsiders enter each module that has an index.ts or mod.rs through that file."),
  },
  rules: {
    enabled,
    redeliver: flag("Send a rule again once it has left the model's context."),
    beforeWrite: flag("Hold a write until the model has seen the rules that match its file."),
    navigation: flag("Send the AGENTS.md, CLAUDE.md and RULES.md of directories that the agent visits."),
    unscopedClaudeRules: Schema.Literals(["on-demand", "always"]).annotate({
      description: "How to treat a file in .claude/rules that has no paths.",
    }),
  },
  rtk: {
    enabled: Schema.Literals(["auto", true, false]).annotate({
      description: 'With "auto", a missing rtk earns no warning.',
    }),
    exclude: list("Programs that are never rewritten."),
    pipelines: flag("Leave commands with pipes to rtk as well."),
    tools: Schema.Record(Schema.String, Schema.Union([ShellAdapter, Schema.Literal(false)])).annotate({
      description: "Adapters of shell tools by tool name; false stops rewriting that tool.",
    }),
  },
  freshness: {
    enabled,
    tools: Schema.Record(Schema.String, Schema.Union([WritingTool, Schema.Literal(false)])).annotate({
      description: "Tools that must know a file before they change it; false frees that tool.",
    }),
    strict: flag("Lines that a command shows open nothing to an edit, and any change by a command asks for a read."),
  },
  checkpoints: {
    enabled,
    maxFileMB: amount("Larger files are not captured around shell commands."),
    maxFiles: amount("In a project with more files, shell commands are not captured."),
    maxStoreMB: amount("Past this size the oldest checkpoints are dropped."),
    keepDays: amount("Older checkpoints are dropped."),
    exclude: list("Patterns, as in .gitignore, of paths that are not captured around shell commands."),
    rescueMB: amount("How much is saved, before a command destroys it, of what is otherwise not captured."),
  },
  loop: {
    enabled,
    repeats: times("The count of identical calls that makes a loop."),
    stopAfter: times("The count of refusals of one call that ends the run."),
  },
} as const;

/** Every setting with its value. */
export type Config = Schema.Struct.Type<typeof GENERAL> & {
  readonly [P in keyof typeof SECTIONS]: Schema.Struct.Type<(typeof SECTIONS)[P]>;
};

export const BUILT_IN_ADAPTERS: Readonly<Record<string, ShellAdapter>> = {
  bash: { commandField: "command" },
  exec_command: { commandField: "cmd", shellField: "shell", ttyField: "tty", cwdField: "workdir" },
};

const TEST_FILES: ReadonlyArray<string> = [
  "**/*.{test,spec}.{ts,tsx,mts,cts,js,jsx,mjs,cjs}",
  "**/*.{stories,story}.{ts,tsx,js,jsx,mjs,vue,svelte}",
  "**/{__tests__,__mocks__,test,tests,testdata}/**",
  "**/*_test.{go,py,rs}",
  "**/{test_*.py,conftest.py,tests.py,tests.rs}",
  "**/{*Test,*Tests,*TestCase,Test[A-Z]*,*[a-z]IT}.{java,kt,scala}",
  "**/*{Spec,Suite}.{kt,scala}",
  "**/src/{*Test,testFixtures}/{java,kotlin,scala}/**",
];

/** A framework's tooling rewrites these to import every page or component, which no agent can help. */
const FRAMEWORK_INDEXES = "**/{components.d.ts,auto-imports.d.ts,typed-router.d.ts,routeTree.gen.ts,routeTree.gen.js}";

export const DEFAULTS: Config = {
  ask: "auto",
  askSeconds: 60,
  gates: {
    enabled: true,
    descriptorFileName: "MODULE.md",
    descriptorReadonly: "file",
    sourceRoot: null,
    shell: "report",
    imports: "check",
    typeImports: "check",
    exempt: [...TEST_FILES, FRAMEWORK_INDEXES],
    systemPrompt: true,
    impliedInterface: false,
  },
  rules: { enabled: true, redeliver: true, beforeWrite: false, navigation: true, unscopedClaudeRules: "on-demand" },
  rtk: { enabled: "auto", exclude: [], pipelines: false, tools: BUILT_IN_ADAPTERS },
  freshness: {
    enabled: true,
    tools: {
      edit: { pathField: "path" },
      write: { pathField: "path" },
      lsp_fix: { pathField: "path", when: { write: true } },
    },
    strict: false,
  },
  checkpoints: {
    enabled: true,
    maxFileMB: 50,
    maxFiles: 200_000,
    maxStoreMB: 2048,
    keepDays: 30,
    exclude: [],
    rescueMB: 200,
  },
  loop: { enabled: true, repeats: 3, stopAfter: 6 },
};
