// Decodes the binary format of treewidgets/widgets/serialization.py: a JSON header, a zero byte,
// then the bytes of each numeric array.

const ARRAY_TYPES = {
  uint8: Uint8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * Return the row-major array `flat` as a scalar, a vector, or nested arrays of views on it.
 * @param {Float64Array} flat
 * @param {number[]} shape
 * @returns {unknown}
 */
function reshapeArray(flat, shape) {
  if (shape.length === 0) return flat[0];
  if (shape.length === 1) return flat;
  const [rowCount, ...rowShape] = shape;
  const rowSize = flat.length / rowCount;
  return Array.from({ length: rowCount }, (_, row) =>
    reshapeArray(flat.subarray(row * rowSize, (row + 1) * rowSize), rowShape),
  );
}

/**
 * Return the value encoded in `message`. Every numeric vector becomes a Float64Array, whatever
 * its dtype in the message, and a matrix becomes an array of its rows.
 * @param {ArrayBufferView} message
 * @returns {any}
 */
export function deserialize(message) {
  const bytes = new Uint8Array(message.buffer, message.byteOffset, message.byteLength);
  let offset = bytes.indexOf(0) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset - 1)));
  for (const { path, dtype, shape, size } of header.arrays) {
    const ArrayType = ARRAY_TYPES[/** @type {keyof typeof ARRAY_TYPES} */ (dtype)];
    // `slice` copies, which aligns the bytes as a typed array requires.
    const flat = new Float64Array(new ArrayType(bytes.slice(offset, offset + size).buffer));
    let parent = header;
    for (const key of path.slice(0, -1)) parent = parent[key];
    parent[path.at(-1)] = reshapeArray(flat, shape);
    offset += size;
  }
  return header.value;
}
