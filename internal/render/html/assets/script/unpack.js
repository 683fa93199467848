// Undoes what pack.go in the package page did to the page's data.

/** @param {string} base64 of a gzip stream */
async function inflated(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} base64 */
const inflatedJSON = async (base64) => JSON.parse(new TextDecoder().decode(await inflated(base64)));

/** @param {Uint8Array} bytes as writeRows writes them */
function readRows(bytes) {
  const columns = 8;
  let at = 0;
  function varint() {
    let zigzag = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[at++];
      zigzag |= (byte & 127) << shift;
      if (!(byte & 128)) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
  }
  const last = new Int32Array(columns);
  const rows = [];
  while (at < bytes.length) {
    const row = new Array(varint());
    for (let k = 0; k < row.length; k++) row[k] = last[Math.min(k, columns - 2 + (k % 2))] += varint();
    rows.push(row);
  }
  return rows;
}

/**
 * @param {string} packed
 * @returns {Promise<PageData>}
 */
export async function unpack(packed) {
  /** @type {{rest: string, strings: string, tables: Record<string, string>}} */
  const parts = JSON.parse(packed);
  const [rest, strings, ...tables] = await Promise.all([
    inflatedJSON(parts.rest),
    inflatedJSON(parts.strings),
    ...Object.entries(parts.tables).map(async ([name, table]) => [name, readRows(await inflated(table))]),
  ]);
  return { ...rest, strings, ...Object.fromEntries(tables) };
}
