// Measures latency inside the page. Each measurement ends when its frame has been painted.
() => {
  const MOVE_COUNT = 15;
  const PAUSE_MS = 150;
  const waitForFrame = () => new Promise(requestAnimationFrame);
  // A message posted during a frame's callbacks arrives after its style, layout and paint.
  const waitForPaint = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(null);
    });

  /** Return the seconds from `action`, at the start of a frame, until that frame is painted. */
  async function measureFrame(action) {
    await waitForFrame();
    const start = performance.now();
    action();
    return ((await waitForPaint()) - start) / 1000;
  }

  function moveControl(control, index, isDrag) {
    if (control.type === "checkbox") return control.click();
    if (control.type === "range") {
      const [min, max] = [Number(control.min), Number(control.max)];
      // The stride covers the whole range and always changes the value.
      const stride = Math.max(1, Math.round(0.38 * (max - min)));
      control.valueAsNumber = min + ((control.valueAsNumber - min + stride) % (max - min + 1));
      control.dispatchEvent(new Event("input"));
      return isDrag || control.dispatchEvent(new Event("change"));
    }
    const options = [...control.options].filter((option) => !option.matches(".tw-needs-kernel"));
    options[(index + 1) % options.length].selected = true;
    control.dispatchEvent(new Event("change"));
  }

  window.stopwatch = {
    /** Set `seconds` to the time from the next press of `key` until a new `selector` is painted. */
    startOnKey(key, selector) {
      const existing = new Set(document.querySelectorAll(selector));
      const findNewMatch = () => [...document.querySelectorAll(selector)].find((each) => !existing.has(each));
      const pressed = new Promise((resolve) =>
        addEventListener("keydown", (event) => event.key === key && resolve(event), true),
      );
      this.seconds = pressed.then(async ({ timeStamp }) => {
        while (!findNewMatch() || findNewMatch().complete === false) {
          const failure = document.querySelector("[data-mime-type$=stderr]")?.textContent;
          if (failure?.includes("Traceback")) throw new Error(failure);
          await waitForFrame();
        }
        return ((await waitForPaint()) - timeStamp) / 1000;
      });
    },

    /**
     * Return the seconds that each of several moves takes. A slider that is not dragged is released after
     * each, as by an arrow key. The control is restored afterwards.
     */
    async measureMoves(control, isDrag) {
      const [{ value, checked }, times] = [control, []];
      for (let index = 0; index < MOVE_COUNT; index++) {
        // Clicks come one at a time, so each sends its own message and finds the caches cold.
        if (control.type !== "range") await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        times.push(await measureFrame(() => moveControl(control, index, isDrag)));
      }
      Object.assign(control, { value, checked });
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
      return times;
    },

    /** Return the seconds of each pointer move along the diagonal of `chart`. */
    async measureSweep(chart) {
      const times = [];
      for (let index = 1; index <= MOVE_COUNT; index++) {
        const { x, y, width, height } = chart.getBoundingClientRect();
        const fraction = 0.2 + (0.6 * index) / MOVE_COUNT;
        const pointer = { clientX: x + fraction * width, clientY: y + fraction * height, pointerId: 1 };
        times.push(await measureFrame(() => chart.dispatchEvent(new PointerEvent("pointermove", pointer))));
      }
      return times;
    },
  };
}
