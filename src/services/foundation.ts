import * as Layer from "effect/Layer";
import type { HostOptions } from "../domain/host/options.ts";
import type { ConfigInput } from "../domain/settings/config-input.ts";
import { Host } from "./session/host.ts";
import { type ModelContext, modelContextLayer } from "./session/model-context.ts";
import type { Environment } from "./ports/environment.ts";
import type { Files } from "./ports/files.ts";
import type { User } from "./ports/user.ts";
import { type ProjectFiles, projectFilesLayer } from "./project/project-files.ts";
import { type Project, projectLayer } from "./project/project.ts";
import { type Questions, questionsLayer } from "./session/questions.ts";
import { type Settings, settingsLayer } from "./project/settings.ts";
import { type Warnings, warningsLayer } from "./session/warnings.ts";

export type Foundation = ModelContext | Project | ProjectFiles | Questions | Settings | Warnings;

export interface FoundationOptions {
  /** They win over the settings files. */
  readonly settings?: ConfigInput | undefined;
  readonly host?: HostOptions | undefined;
}

/** The services that all parts share. */
export function foundation({
  settings,
  host = {},
}: FoundationOptions): Layer.Layer<Foundation, never, Environment | Files | User> {
  return Layer.mergeAll(modelContextLayer, warningsLayer, projectFilesLayer, questionsLayer).pipe(
    Layer.provideMerge(settingsLayer(settings)),
    Layer.provideMerge(projectLayer),
    Layer.provideMerge(Layer.succeed(Host, host)),
  );
}
