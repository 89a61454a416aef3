import * as Effect from "effect/Effect";
import type { Journal } from "../../src/domain/checkpoints/store/history.ts";
import { historyOf } from "../../src/services/checkpoints/store/journals.ts";

export const readHistory = (journals: ReadonlyArray<Journal>) => Effect.runSync(historyOf(journals));
