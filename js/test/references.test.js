import assert from "node:assert/strict";
import { test } from "node:test";
import { findModelIds, selectShownModels } from "../src/jupyterlab/references.js";

const makeModel = (state = {}, model_name = "Model") => ({ model_name, state });
const makeLink = (source, target) =>
  makeModel(
    { source: [`IPY_MODEL_${source}`, "value"], target: [`IPY_MODEL_${target}`, "value"] },
    "LinkModel",
  );

test("selectShownModels keeps displayed models, their dependencies and the links between them", () => {
  const view = (id) => ({ "application/vnd.jupyter.widget-view+json": { model_id: id } });
  const models = {
    box: makeModel({
      children: ["IPY_MODEL_left", "IPY_MODEL_output"],
      layout: "IPY_MODEL_layout",
    }),
    left: makeModel(),
    layout: makeModel({ width: null }),
    output: makeModel({ outputs: [{ data: view("inner") }] }),
    inner: makeModel(),
    stale: makeModel(),
    link: makeLink("left", "inner"),
    staleLink: makeLink("left", "stale"),
  };
  const shown = selectShownModels(models, findModelIds([view("box"), view("unknown")]));
  assert.deepEqual(Object.keys(shown), ["box", "left", "layout", "output", "inner", "link"]);
});
