// Stores, in the notebook's standard widget metadata, the state of exactly the widgets that it shows.
//
// ipywidgets itself saves nothing by default. With "Save Widget State Automatically", it saves every
// model of the running kernel, shown or not, and drops those of earlier kernels.

/** @import { NotebookContext, StoredModel, WidgetManager, WidgetModel } from "./types.js" */
import { findModelIds, selectShownModels } from "./references.js";

const STATE_MIME_TYPE = "application/vnd.jupyter.widget-state+json";

/** @param {Record<string, unknown>} traits */
const isTreeWidget = (traits) => "_ranges" in traits && "_anywidget_id" in traits;

/** @param {NotebookContext["model"]} notebook */
function listOutputModelIds(notebook) {
  return [...notebook.cells].flatMap(({ outputs }) =>
    Array.from({ length: outputs?.length ?? 0 }, (_, index) => outputs?.get(index).data).flatMap(
      findModelIds,
    ),
  );
}

/** @param {NotebookContext} context @param {WidgetManager} manager */
export function saveShownWidgets(context, manager) {
  const notebook = context.model;
  /** @type {Set<WidgetModel>} */
  const models = new Set();

  /** @param {WidgetModel} model */
  function trackModel(model) {
    models.add(model);
    model.on("comm:close", () => models.delete(model));
    if (!isTreeWidget(model.attributes)) return;
    model.on("change", () => {
      notebook.dirty = true;
    });
  }

  // The manager has no public list of its models, and no signal for a new one.
  for (const model of Object.values(manager._models)) model.then(trackModel, () => {});
  const registerModel = manager.register_model.bind(manager);
  manager.register_model = (id, model) => {
    registerModel(id, model);
    model.then(trackModel, () => {});
  };

  /** Serialize every model, although the manager skips those without a kernel. */
  function serializeModels() {
    const disconnected = [...models].filter((model) => !model.comm_live);
    for (const model of disconnected) model.comm_live = true;
    const serialized = manager.get_state_sync({ drop_defaults: true });
    for (const model of disconnected) model.comm_live = false;
    return serialized;
  }

  /** @returns {Record<string, StoredModel>} */
  const readStoredModels = () => notebook.getMetadata("widgets")?.[STATE_MIME_TYPE]?.state ?? {};
  // Kept for a model that has not been restored by the time of a save, or that fails to load.
  let storedModels = readStoredModels();

  // The listener below replaces ipywidgets' own, and honours its `saveState` setting.
  manager._saveState = () => {};

  context.saveState.connect((_, state) => {
    if (state !== "started") return;
    const usesTreeWidgets = [...models].some((model) => isTreeWidget(model.attributes));
    if (!usesTreeWidgets && !manager._settings.saveState && !notebook.getMetadata("widgets"))
      return;
    const wasDirty = notebook.dirty;
    const serialized = serializeModels();
    const candidates = { ...storedModels, ...serialized.state };
    storedModels = selectShownModels(candidates, listOutputModelIds(notebook));
    if (!Object.keys(storedModels).length) notebook.deleteMetadata("widgets");
    else
      notebook.setMetadata("widgets", {
        [STATE_MIME_TYPE]: { ...serialized, state: storedModels },
      });
    // Writing metadata sets `dirty`, and Save As does not reset it on the original notebook.
    notebook.dirty = wasDirty;
  });
}
