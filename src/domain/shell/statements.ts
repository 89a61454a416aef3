// A script as the reader follows it: lists of pipelines of commands, with words as they are written.

export interface ShellWord {
  /** As written, quotes and all. */
  readonly text: string;
  readonly substitutions: ReadonlyArray<ShellBlock>;
}

export interface HereDocumentBody {
  /** As written. */
  readonly text: string;
  /** Whether expanding it may run a command or set a variable. */
  readonly isActive: boolean;
  /** `undefined` if the shell would expand something in it, or if nothing closes it. */
  readonly content: string | undefined;
  /** Whether a command's output becomes part of it. */
  readonly substitutes: boolean;
}

export interface Redirect {
  readonly operator: string;
  readonly descriptor: string | undefined;
  readonly target: ShellWord | undefined;
  readonly body: HereDocumentBody | undefined;
}

export interface Branch {
  /** Empty where the text holds no command that decides. */
  readonly condition: ShellBlock | "otherwise";
  readonly body: ShellBlock;
}

export type Compound =
  | { readonly _tag: "Group"; readonly body: ShellBlock; readonly isolated: boolean }
  | { readonly _tag: "Choice"; readonly subject: ReadonlyArray<ShellWord>; readonly branches: ReadonlyArray<Branch> }
  | { readonly _tag: "Repeated"; readonly inner: Compound }
  /** It holds code that the reader does not follow. */
  | { readonly _tag: "Partial"; readonly inner: Compound }
  | {
      readonly _tag: "For";
      readonly variable: string;
      readonly values: ReadonlyArray<ShellWord>;
      readonly body: ShellBlock;
    }
  | { readonly _tag: "Function"; readonly name: string; readonly body: ShellBlock };

export interface PipelineStage {
  readonly words: ReadonlyArray<ShellWord>;
  readonly redirects: ReadonlyArray<Redirect>;
  readonly compound?: Compound | undefined;
}

export interface ShellPipeline {
  readonly after: "start" | "&&" | "||";
  readonly negated: boolean;
  readonly stages: ReadonlyArray<PipelineStage>;
}

export interface AndOrList {
  readonly pipelines: ReadonlyArray<ShellPipeline>;
  readonly background: boolean;
}

export type ShellBlock = ReadonlyArray<AndOrList>;
