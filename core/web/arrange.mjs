// Names a module's functions so that, sorted by name, each follows those that are most like it. gzip looks back only
// 32 KB, so that order takes 7% off the download.

import { appendFileSync, readFileSync } from "node:fs";
import { CODE, CUSTOM, readNumber, sections, writeNumber } from "./sections.mjs";

/** Bytes: the length of a run that counts as shared, and how far back one counts. */
const [RUN, WINDOW] = [5, 30_000];

/**
 * @param {Buffer} code
 * @returns {string[]}
 */
function bodiesIn(code) {
  const bodies = [];
  for (let [, at] = readNumber(code, 0); at < code.length; ) {
    const [length, start] = readNumber(code, at);
    bodies.push(code.toString("latin1", start, (at = start + length)));
  }
  return bodies;
}

/**
 * Each next function is the one with the largest part of its runs in the window. Rare runs count for more.
 * @param {string[]} bodies
 * @returns {number[]}
 */
function arranged(bodies) {
  const runs = bodies.map((body) => new Set(Array.from(body.slice(RUN - 1), (_, at) => body.slice(at, at + RUN))));
  /** @type {Map<string, {users: number[], inWindow: number}>} */
  const index = new Map();
  for (const [user, own] of runs.entries()) {
    own.forEach((run) => index.get(run)?.users.push(user) ?? index.set(run, { users: [user], inWindow: 0 }));
  }
  const shared = new Float64Array(bodies.length);
  /** @type {(body: number, change: number) => number} */
  const slide = (body, change) => {
    for (const run of runs[body]) {
      const entry = index.get(run);
      if (!entry || (entry.inWindow += change) > Math.max(change, 0)) continue;
      for (const user of entry.users) shared[user] += change / Math.sqrt(entry.users.length);
    }
    return change * bodies[body].length;
  };
  /** @type {(body: number) => number} */
  const likeness = (body) => shared[body] / (runs[body].size + 8);
  const [order, left] = [/** @type {number[]} */ ([]), [...bodies.keys()]];
  for (let oldest = 0, size = 0; left.length > 0; ) {
    const next = left.reduce((best, body) => (likeness(body) > likeness(best) ? body : best));
    order.push(...left.splice(left.indexOf(next), 1));
    size += slide(next, 1);
    while (size > WINDOW && oldest < order.length - 1) size += slide(order[oldest++], -1);
  }
  return order;
}

/** @type {(bytes: number[]) => number[]} */
const sized = (bytes) => [...writeNumber(bytes.length), ...bytes];

const path = process.argv[2];
const module = readFileSync(path);
const imports = WebAssembly.Module.imports(new WebAssembly.Module(module)).length;
const order = arranged([...sections(module)].flatMap(({ id, contents }) => (id === CODE ? bodiesIn(contents) : [])));
const name = (/** @type {number} */ body) => [...Buffer.from(String(order.indexOf(body)).padStart(6, "0"))];
const names = order.flatMap((_, body) => [...writeNumber(imports + body), ...sized(name(body))]);
const section = [...sized([...Buffer.from("name")]), 1, ...sized([...writeNumber(order.length), ...names])];
appendFileSync(path, Buffer.from([CUSTOM, ...sized(section)]));
