// Renders the output of one of our widgets: live if its model exists, and otherwise as its picture.

/** @import { ManagerHandle } from "./manager.js" */
/** @import { MimeModel, Renderer, RenderMime } from "./types.js" */
import { WIDGET_VIEW_MIME_TYPE } from "./manager.js";

/** treewidgets/widgets/base.py adds this type to each output, so that this renderer is chosen. */
const MARKER_MIME_TYPE = "application/vnd.treewidgets.widget+json";
/** The lowest rank wins, and ipywidgets has -10. */
const RANK = -20;

/**
 * @param {any} Panel Lumino's container class
 * @param {RenderMime} rendermime
 * @param {ManagerHandle} manager
 */
export function createRendererFactory(Panel, rendermime, manager) {
  class OutputRenderer extends Panel {
    /** @type {Renderer | undefined} */
    child;
    /** @type {(() => void) | undefined} */
    stopWaiting;

    /** @param {MimeModel} output */
    renderModel(output) {
      this.stopWaiting?.();
      const id = output.data[WIDGET_VIEW_MIME_TYPE].model_id;
      // ipywidgets empties the id of a widget that was closed, and then shows nothing.
      if (id === "" || manager.current?.has_model(id))
        return this.show(output, WIDGET_VIEW_MIME_TYPE);
      this.waitForModel(output, id);
      return this.show(output, "image/png");
    }

    /** @param {MimeModel} output @param {string} mimeType */
    show(output, mimeType) {
      this.child?.dispose();
      this.child = rendermime.createRenderer(mimeType);
      this.addWidget(this.child);
      return this.child.renderModel(output);
    }

    /** Render again once the kernel or the file supplies the model. @param {MimeModel} output @param {string} id */
    async waitForModel(output, id) {
      let isWaiting = true;
      const retry = () => {
        if (isWaiting && manager.current?.has_model(id)) this.renderModel(output);
      };
      this.stopWaiting = () => {
        isWaiting = false;
        manager.current?.restored.disconnect(retry);
      };
      const { restored } = await manager.ready;
      if (isWaiting) restored.connect(retry);
      retry();
    }

    dispose() {
      this.stopWaiting?.();
      super.dispose();
    }
  }

  return {
    // An untrusted notebook gets the plain picture.
    safe: false,
    mimeTypes: [MARKER_MIME_TYPE],
    defaultRank: RANK,
    createRenderer: () => {
      const renderer = new OutputRenderer();
      renderer.addClass("tw-output");
      return renderer;
    },
  };
}
