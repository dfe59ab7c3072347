// Copies a WebAssembly module without its custom sections. Cargo's `strip` leaves the functions' names in.

import { readFileSync, writeFileSync } from "node:fs";
import { CUSTOM, sections } from "./sections.mjs";

const [from, to] = process.argv.slice(2);
const module = readFileSync(from);
const kept = [...sections(module)].filter(({ id }) => id !== CUSTOM).map(({ whole }) => whole);
writeFileSync(to, Buffer.concat([module.subarray(0, 8), ...kept]));
