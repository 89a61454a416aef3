import * as Layer from "effect/Layer";
import type { HostOptions } from "../domain/host/options.ts";
import type { ConfigInput } from "../domain/settings/config-input.ts";
import { Host } from "./session/host.ts";
import { ModelContext } from "./session/model-context.ts";
import type { Environment } from "./ports/environment.ts";
import type { Files } from "./ports/files.ts";
import type { User } from "./ports/user.ts";
import { ProjectFiles } from "./project/project-files.ts";
import { Project } from "./project/project.ts";
import { Questions } from "./session/questions.ts";
import { Settings } from "./project/settings.ts";
import { Warnings } from "./session/warnings.ts";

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
  return Layer.mergeAll(ModelContext.layer, Warnings.layer, ProjectFiles.layer, Questions.layer).pipe(
    Layer.provideMerge(Settings.layer(settings)),
    Layer.provideMerge(Project.layer),
    Layer.provideMerge(Layer.succeed(Host, host)),
  );
}
