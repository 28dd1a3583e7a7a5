// The references from a notebook's outputs to widget models, and between the models.

/** @import { StoredModel } from "./types.js" */

const TRAIT_REFERENCE_PREFIX = "IPY_MODEL_";

/**
 * Return the ids in the JSON `value`. An output has `{model_id: id}`, and a trait "IPY_MODEL_id".
 * @param {unknown} value
 * @returns {string[]}
 */
export function findModelIds(value) {
  if (typeof value === "string") {
    return value.startsWith(TRAIT_REFERENCE_PREFIX)
      ? [value.slice(TRAIT_REFERENCE_PREFIX.length)]
      : [];
  }
  if (value === null || typeof value !== "object") return [];
  if ("model_id" in value && typeof value.model_id === "string") return [value.model_id];
  return Object.values(value).flatMap(findModelIds);
}

/**
 * Return the entries of `models` that are reachable from `outputIds`.
 * @param {Record<string, StoredModel>} models
 * @param {string[]} outputIds
 */
export function selectShownModels(models, outputIds) {
  const reachable = new Set(outputIds);
  // Iteration also visits the ids that are added during it.
  for (const id of reachable)
    for (const next of findModelIds(models[id]?.state)) reachable.add(next);
  // Nothing refers to a `jslink`, so it is kept if both widgets that it links are.
  /** @param {StoredModel} model */
  const linksShownModels = ({ model_name, state }) =>
    model_name.endsWith("LinkModel") && findModelIds(state).every((id) => reachable.has(id));
  return Object.fromEntries(
    Object.entries(models).filter(([id, model]) => reachable.has(id) || linksShownModels(model)),
  );
}
