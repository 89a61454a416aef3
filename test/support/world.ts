export { testFoundation as testWorld } from "../../src/layers/testing/foundation.ts";
