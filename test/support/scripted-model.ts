// A pi extension that adds the model `faux/script`. At each prompt it plays the steps in the JSON file that
// SCRIPT_FILE names, and it writes how long pi took over each step to that name plus `.times`.
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import {
  fauxAssistantMessage,
  fauxProvider,
  type FauxResponseFactory,
  fauxToolCall,
  type JsonObject,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** The calls of one message, or a shell command that the user runs between two messages. */
type Step = ReadonlyArray<{ tool: string; input: JsonObject }> | string;

export default function scriptedModel(pi: ExtensionAPI): void {
  const file = process.env["SCRIPT_FILE"] ?? "script.json";
  const faux = fauxProvider({
    provider: "faux",
    models: [{ id: "script", contextWindow: 1e9 }],
    tokenSize: { min: 5000, max: 5000 },
  });
  pi.registerProvider(faux.provider);

  let answeredAt: number | undefined;
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") answeredAt = performance.now();
  });

  pi.on("before_agent_start", (_, { cwd }) => {
    const steps: Array<Step> = JSON.parse(readFileSync(file, "utf8"));
    const times: Array<number> = [];
    answeredAt = undefined;
    const answer: FauxResponseFactory = () => {
      if (answeredAt !== undefined) times.push(performance.now() - answeredAt);
      let step = steps.shift();
      for (; typeof step === "string"; step = steps.shift()) execSync(step, { cwd });
      faux.appendResponses([answer]);
      if (step !== undefined)
        return fauxAssistantMessage(
          step.map(({ tool, input }) => fauxToolCall(tool, input)),
          { stopReason: "toolUse" },
        );
      writeFileSync(`${file}.times`, JSON.stringify(times));
      return fauxAssistantMessage("Done.");
    };
    faux.setResponses([answer]);
  });
}
