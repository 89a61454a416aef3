export interface UndoRequest {
  /** A checkpoint's number or id, or `pre-undo-<k>`. Without it, the latest run that is not yet undone. */
  readonly target?: string | undefined;
  /** Only these, as the user typed them: relative to the launch directory, or absolute. */
  readonly paths?: ReadonlyArray<string> | undefined;
  /** Do not ask. */
  readonly yes?: boolean | undefined;
  /** Overwrite conflicts. */
  readonly force?: boolean | undefined;
  /** Restore every covered path, whoever changed it. */
  readonly all?: boolean | undefined;
}
