import type * as Ai from "@earendil-works/pi-ai";
import type * as Agent from "@earendil-works/pi-coding-agent";
import type * as Tui from "@earendil-works/pi-tui";

type ToolMaker = `create${"Bash" | "Edit" | "Read" | "Write"}ToolDefinition`;

/** What we use of pi's packages, which only the entry file can import. */
export interface PiValues {
  readonly ai: Pick<typeof Ai, "registerSessionResourceCleanup">;
  readonly agent: Pick<typeof Agent, ToolMaker | "getLanguageFromPath" | "highlightCode" | "VERSION">;
  readonly tui: Pick<typeof Tui, "decodeKittyPrintable" | "matchesKey" | "Text" | "visibleWidth">;
  readonly agentDirectory: string;
}
