// Frame-by-frame animation that respects the user's preference for reduced motion.

function isReducedMotionPreferred() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * Call `drawFrame` on each frame with eased progress from 0 to 1, or once with 1 if the user
 * prefers reduced motion.
 * @param {number} durationMs
 * @param {(progress: number) => void} drawFrame
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} whether the animation finished before `signal` was aborted
 */
export async function runAnimation(durationMs, drawFrame, signal) {
  const startTime = isReducedMotionPreferred() ? -Infinity : performance.now();
  while (!signal.aborted) {
    const fraction = Math.min(1, (performance.now() - startTime) / durationMs);
    // Smoothstep easing.
    drawFrame(fraction * fraction * (3 - 2 * fraction));
    if (fraction === 1) return true;
    await new Promise(requestAnimationFrame);
  }
  return false;
}
