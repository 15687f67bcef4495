// Unpacks the document's blocks, each when it is first needed. `encode.py` packs the cubes.

/** What `context.py` gathered, and each cube's layout. Set at the start. */
let lake, layouts;

async function unpack(name) {
  const text = atob(document.getElementById(`data-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const unpackText = async (name) => new TextDecoder().decode(await unpack(name));
const unpackJson = async (name) => JSON.parse(await unpackText(name));

function once(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

function readNumbers(bytes, rows, { width, signed }) {
  if (width === 1 && !signed) return bytes;
  const numbers = width <= 2 && !signed ? new Uint16Array(rows) : new Int32Array(rows);
  for (let plane = 0; plane < width; plane++) {
    const start = plane * rows;
    for (let n = 0; n < rows; n++) numbers[n] |= bytes[start + n] << (8 * plane);
  }
  if (signed) for (let n = 0; n < rows; n++) numbers[n] = (numbers[n] >>> 1) ^ -(numbers[n] & 1);
  return numbers;
}

const loadChunk = once(async (layout) => {
  const bytes = await unpack(`${layout.cube}-${layout.year}`);
  const chunk = { rows: layout.rows, columns: {} };
  let start = 0;
  for (const column of layout.columns) {
    const its = bytes.subarray(start, (start += column.width * layout.rows));
    chunk.columns[column.name] = { ...column, numbers: readNumbers(its, layout.rows, column) };
  }
  return chunk;
});

/** Every value of a cube's key, which its layouts tell without unpacking it. */
function keyValues(cube, key) {
  const lists = (layouts[cube] ?? []).map((year) => year.columns.find((c) => c.name === key).values);
  return [...new Set(lists.flat())];
}
