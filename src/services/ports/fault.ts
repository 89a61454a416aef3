import type { FileError } from "./files.ts";
import type { GitError } from "./git.ts";
import type { StoreError } from "./object-store.ts";
import type { SubprocessError } from "./subprocess.ts";
import type { ParserError } from "./syntax-parser.ts";
import type { ScanError } from "./tree-scanner.ts";

/** What a port fails with. A part only passes it on; the pipeline decides whether it blocks the call or warns. */
export type Fault = FileError | GitError | ParserError | ScanError | StoreError | SubprocessError;
