/** Any tagged error. A part only raises it; the pipeline decides whether it blocks the call or warns. */
export interface Fault {
  readonly _tag: string;
  readonly message: string;
}
