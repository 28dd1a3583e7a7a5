// The running mean of a value over the trees.

/**
 * Return the mean of the included values up to each index, which is NaN before the first.
 * @param {Float64Array} values @param {(index: number) => boolean} [isIncluded]
 */
export function computeRunningMean(values, isIncluded = () => true) {
  let [sum, count] = [0, 0];
  return values.map((value, index) => {
    if (isIncluded(index)) [sum, count] = [sum + value, count + 1];
    return sum / count;
  });
}
