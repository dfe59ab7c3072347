// The little that the build needs of WebAssembly's binary format.

/** The id of a custom section, and of the one with the functions' bodies. */
export const [CUSTOM, CODE] = [0, 10];

/**
 * The unsigned number at a place, and the place after it.
 * @param {Buffer} bytes
 * @param {number} at
 * @returns {[number, number]}
 */
export function readNumber(bytes, at) {
  let number = 0;
  for (let shift = 0, more = true; more; shift += 7) {
    number += (bytes[at] & 127) * 2 ** shift;
    more = bytes[at++] > 127;
  }
  return [number, at];
}

/**
 * @param {number} number
 * @returns {number[]}
 */
export function writeNumber(number) {
  return number < 128 ? [number] : [(number & 127) | 128, ...writeNumber(number >> 7)];
}

/**
 * @param {Buffer} module
 * @returns {Generator<{id: number, whole: Buffer, contents: Buffer}>}
 */
export function* sections(module) {
  for (let at = 8; at < module.length; ) {
    const [length, start] = readNumber(module, at + 1);
    const end = start + length;
    yield { id: module[at], whole: module.subarray(at, end), contents: module.subarray(start, end) };
    at = end;
  }
}
