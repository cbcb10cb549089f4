import { explainFailure } from "../installer/resolve/request.js";

/** One bad file stops nothing else: `otherwise` gets the cause of an expected failure, with the next step. */
export function attempt<Value>(run: () => Value, otherwise: (reason: string) => Value): Value {
  try {
    return run();
  } catch (error) {
    return otherwise(explainFailure(error));
  }
}
