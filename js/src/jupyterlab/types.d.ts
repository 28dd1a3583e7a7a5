// The parts of JupyterLab's and ipywidgets' interfaces that the extension uses.

export interface Signal<Argument = unknown> {
  connect(slot: (sender: unknown, argument: Argument) => void): void;
  disconnect(slot: (sender: unknown, argument: Argument) => void): void;
}

export interface MimeModel {
  data: Record<string, { model_id: string }>;
}

export interface Renderer {
  renderModel(model: MimeModel): Promise<void>;
  dispose(): void;
}

export interface RenderMime {
  addFactory(factory: unknown): void;
  createRenderer(mimeType: string): Renderer;
}

export interface CellModel {
  outputs?: { length: number; get(index: number): MimeModel };
}

export interface NotebookContext {
  path: string;
  model: {
    cells: Iterable<CellModel>;
    dirty: boolean;
    metadataChanged: Signal<{ key: string }>;
    getMetadata(key: "widgets"): Record<string, { state: Record<string, StoredModel> }> | undefined;
    setMetadata(key: string, value: unknown): void;
    deleteMetadata(key: string): void;
  };
  sessionContext: { ready: Promise<void> };
  saveState: Signal<string>;
  save(): Promise<void>;
}

export interface NotebookPanel {
  context: NotebookContext;
  content: { rendermime: RenderMime };
  toolbar: {
    insertAfter(existingName: string, name: string, item: unknown): boolean;
    addItem(name: string, item: unknown): boolean;
  };
}

/** The exports of JupyterLab's packages, merged. */
export interface Packages {
  Panel: unknown;
  Widget: new (options: { node: HTMLElement }) => unknown;
  ToolbarButton: new (options: { label: string; tooltip: string; onClick(): void }) => unknown;
  showDialog(options: { title: string; body: unknown; buttons: unknown[] }): Promise<unknown>;
  Dialog: { okButton(options: { label: string }): unknown };
  PageConfig: { getOption(name: string): string };
  ServerConnection: {
    makeSettings(): { baseUrl: string };
    makeRequest(url: string, init: RequestInit, settings: unknown): Promise<Response>;
  };
}

/** `ValidationReport` in treewidgets/grading/validation/report.py. */
export interface ValidationReport {
  summary: string;
  warnings: string[];
  questions: {
    title: string;
    status: "passed" | "failed" | "manual";
    result: string;
    hint: string;
    code: string;
  }[];
  notes: string[];
}

export interface Application {
  restored: Promise<void>;
  docRegistry: { addWidgetExtension(factoryName: string, extension: unknown): void };
}

export interface WidgetModel {
  model_id: string;
  comm_live: boolean;
  attributes: Record<string, unknown>;
  on(event: string, listener: () => void): void;
}

/** One entry of a notebook's `metadata.widgets`. */
export interface StoredModel {
  model_name: string;
  state: Record<string, unknown>;
}

export interface WidgetManager {
  _models: Record<string, Promise<WidgetModel>>;
  _settings: { saveState: boolean };
  _saveState(): void;
  restored: Signal;
  setDirty(): void;
  has_model(id: string): boolean;
  get_model(id: string): Promise<WidgetModel>;
  register_model(id: string, model: Promise<WidgetModel>): void;
  get_state_sync(options: object): { state: Record<string, StoredModel> };
}
