// The types that host/ passes to charts/ through a widget. Neither imports the other.

/**
 * CSS colours for the host's current theme. A role has the same meaning in every widget and in the
 * matplotlib figures, which share treewidgets/plots/palette.json.
 */
export interface Theme {
  isDark: boolean;
  /** The background behind the widget. */
  background: string;
  /** Primary text. */
  foreground: string;
  /** Secondary text. */
  muted: string;
  /** Axis lines and borders. */
  faint: string;
  /** Grid lines and subtle fills. */
  grid: string;
  /** Observations. */
  data: string;
  /** A model's predictions. */
  fit: string;
  training: string;
  heldOut: string;
  /** The current selection. For marks only: its contrast is too low for text. */
  chosen: string;
  /** The output of a student's code, and errors. */
  student: string;
  /** Return the fill at `fraction`, from 0 to 1, of the sequential colour scale. */
  getSequentialColor(fraction: number): string;
  /** Like `getSequentialColor`, without the low-contrast end. For lines and unoutlined points. */
  getSequentialLineColor(fraction: number): string;
  getClassColor(classIndex: number): string;
  /** Return a shape name for `getShapePath`. */
  getClassShape(classIndex: number): string;
  /** Return the opaque result of compositing `color` over the background at `opacity`. */
  mixWithBackground(color: string, opacity: number): string;
}

/** An element to draw in. It carries its width, because a hidden element cannot be measured. */
export interface Container {
  element: HTMLElement;
  width: number;
  theme: Theme;
}

/** An observable value that a control displays and sets. */
export interface Binding<T> {
  get(): T;
  set(value: T): void;
  /** Call `listener` immediately, and on every update of the widget. */
  subscribe(listener: (value: T) => void): void;
  min?: number;
  max?: number;
}

export type NumericArray = ArrayLike<number> & Iterable<number>;
