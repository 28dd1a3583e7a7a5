// Bundles each directory of src/widgets/, the saved-page runtime and the JupyterLab extension
// into treewidgets/static/.
// Usage: `npm run build [name ...]`.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build, transform } from "esbuild";

const TARGET_BROWSERS = ["chrome111", "firefox125", "safari16.4"];
const LAB_EXTENSION = "labextensions/treewidgets/static/remoteEntry";

/**
 * Imports a style sheet as text, with its rules scoped to a widget's root. The class is repeated to
 * exceed the specificity of a host's rules for buttons and inputs.
 * @type {import("esbuild").Plugin}
 */
const scopedStylesPlugin = {
  name: "scoped-styles",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const scoped = `.treewidgets.treewidgets { ${readFileSync(path, "utf8")} }`;
      const options = { loader: "css", minify: true, target: TARGET_BROWSERS };
      return { contents: (await transform(scoped, options)).code, loader: "text" };
    });
  },
};

/** Return, as comments, the licence of each package that contributes to a bundle's `inputs`. */
function formatLicenses(inputs) {
  const packages = Object.entries(inputs)
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([path]) => path.match(/node_modules\/([^/]+)/)?.[1] ?? []);
  return [...new Set(packages)]
    .sort()
    .map((name) => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/\n`)
    .join("");
}

const entryPoints = new Map([
  ["standalone", "src/host/standalone.js"],
  [LAB_EXTENSION, "src/jupyterlab/index.js"],
  ...readdirSync("src/widgets", { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => [name, `src/widgets/${name}/index.js`]),
]);

for (const name of process.argv.length > 2 ? process.argv.slice(2) : entryPoints.keys()) {
  if (!entryPoints.has(name)) {
    throw new Error(`Unknown bundle "${name}". Choose from ${[...entryPoints.keys()].join(", ")}.`);
  }
  const { outputFiles, metafile } = await build({
    entryPoints: [entryPoints.get(name)],
    bundle: true,
    format: name === LAB_EXTENSION ? "iife" : "esm",
    minify: true,
    target: TARGET_BROWSERS,
    plugins: [scopedStylesPlugin],
    metafile: true,
    write: false,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  writeFileSync(`../treewidgets/static/${name}.js`, outputFiles[0].text + formatLicenses(inputs));
}
