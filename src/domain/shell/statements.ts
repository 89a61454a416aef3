// A script as the reader follows it: lists of pipelines of commands, with words as they are written.
import type { HereDocumentBody } from "./here-document.ts";

export interface Word {
  /** As written, quotes and all. */
  readonly text: string;
  readonly substitutions: ReadonlyArray<Block>;
}

export interface Redirect {
  readonly operator: string;
  readonly descriptor: string | undefined;
  readonly target: Word | undefined;
  readonly body: HereDocumentBody | undefined;
}

export interface Branch {
  /** Empty where the text holds no command that decides. */
  readonly condition: Block | "otherwise";
  readonly body: Block;
}

export type Compound =
  | { readonly _tag: "Group"; readonly body: Block; readonly isolated: boolean }
  | { readonly _tag: "Choice"; readonly subject: ReadonlyArray<Word>; readonly branches: ReadonlyArray<Branch> }
  | { readonly _tag: "Repeated"; readonly inner: Compound }
  /** It holds code that the reader does not follow. */
  | { readonly _tag: "Partial"; readonly inner: Compound }
  | { readonly _tag: "For"; readonly variable: string; readonly values: ReadonlyArray<Word>; readonly body: Block }
  | { readonly _tag: "Function"; readonly name: string; readonly body: Block };

export interface Stage {
  readonly words: ReadonlyArray<Word>;
  readonly redirects: ReadonlyArray<Redirect>;
  readonly compound?: Compound | undefined;
}

export interface Pipeline {
  readonly after: "start" | "&&" | "||";
  readonly negated: boolean;
  readonly stages: ReadonlyArray<Stage>;
}

export interface Chain {
  readonly pipelines: ReadonlyArray<Pipeline>;
  readonly background: boolean;
}

export type Block = ReadonlyArray<Chain>;
