// The JupyterLab extension, as a container in the Module Federation protocol by which JupyterLab
// loads prebuilt extensions. It borrows JupyterLab's own packages, and so needs no builder.

/** @import { Application, NotebookPanel, Packages } from "./types.js" */
import { ignoreChangesOnOpen } from "./dirty-state.js";
import { connectWidgetManager } from "./manager.js";
import { showNotices } from "./notices.js";
import { createRendererFactory } from "./renderer.js";
import { saveShownWidgets } from "./saving.js";
import { addValidateButton } from "./validate.js";

/** @type {Record<string, Record<string, { get: () => Promise<() => any> }>>} */
let sharedPackages;

/** @param {string} name */
async function importSharedPackage(name) {
  const [latest] = Object.values(sharedPackages[name]);
  return (await latest.get())();
}

async function loadPlugin() {
  const names = [
    "@lumino/widgets",
    "@jupyterlab/apputils",
    "@jupyterlab/coreutils",
    "@jupyterlab/services",
  ];
  /** @type {Packages} */
  const packages = Object.assign({}, ...(await Promise.all(names.map(importSharedPackage))));
  const hasServer = Boolean(packages.PageConfig.getOption("treewidgetsServer"));
  return {
    id: "treewidgets:plugin",
    description: "Saves the widgets of treewidgets, and validates its problem sets.",
    autoStart: true,
    /** @param {Application} app */
    activate(app) {
      app.docRegistry.addWidgetExtension("Notebook", {
        /** @param {NotebookPanel} panel */
        createNew(panel) {
          const manager = connectWidgetManager(panel);
          const { rendermime } = panel.content;
          rendermime.addFactory(createRendererFactory(packages.Panel, rendermime, manager));
          ignoreChangesOnOpen(panel.context.model, manager);
          manager.ready.then((widgetManager) => saveShownWidgets(panel.context, widgetManager));
          if (hasServer) addValidateButton(panel, packages);
        },
      });
      if (hasServer) app.restored.then(() => showNotices(packages));
    },
  };
}

const host = /** @type {any} */ (window);
host._JUPYTERLAB ??= {};
host._JUPYTERLAB.treewidgets = {
  /** @param {typeof sharedPackages} packages */
  init(packages) {
    sharedPackages = packages;
  },
  async get() {
    const plugin = await loadPlugin();
    return () => ({ __esModule: true, default: plugin });
  },
};
