const KB = 1024;
export const MB: number = 1024 * KB;

/** Bounds on what a project's files can make us do. */
export const LIMITS = {
  /** A descriptor, a rule or a settings file. */
  documentBytes: 1 * MB,
  frontmatterBytes: 64 * KB,
  yamlAliases: 100,
  rules: 5000,
  globExpansions: 1000,
  /** The length of all globs of one file, once their braces are expanded. */
  expandedGlobCharacters: 128 * KB,
  complaintsPerFile: 20,
  sourceBytes: 5 * MB,
} as const;

export const DAY_MS: number = 24 * 60 * 60 * 1000;
