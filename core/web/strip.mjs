// Copies a WebAssembly module without its custom sections. Cargo's `strip` leaves the functions' names in.

import { readFileSync, writeFileSync } from "node:fs";

const [from, to] = process.argv.slice(2);
const bytes = readFileSync(from);
const kept = [bytes.subarray(0, 8)];
for (let at = 8; at < bytes.length; ) {
  const start = at++;
  let length = 0;
  for (let shift = 0, more = true; more; shift += 7) {
    length += (bytes[at] & 127) * 2 ** shift;
    more = bytes[at++] > 127;
  }
  at += length;
  if (bytes[start] !== 0) kept.push(bytes.subarray(start, at));
}
writeFileSync(to, Buffer.concat(kept));
