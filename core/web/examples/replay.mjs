// Plays a replay, and prints the summary that `gardariki run` prints.

import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Stage } from "gardariki/simulation";

const [scene, replay, ...rest] = process.argv.slice(2);
if (!replay || rest.length > 0) {
  console.error("usage: node replay.mjs SCENE.ron FILE.replay");
  process.exit(2);
}

let about = "";
try {
  const isBuiltIn = /^\w+$/.test(scene) && !existsSync(scene);
  const stage = await (isBuiltIn ? Stage.builtIn(scene) : Stage.open(pathToFileURL(scene)));
  const simulation = stage.createSimulation();
  about = `${replay}: `;
  simulation.play(readFileSync(replay));

  const [ticks, start] = [simulation.ticksLeft, performance.now()];
  while (simulation.ticksLeft > 0) simulation.step();
  const seconds = ((performance.now() - start) / 1000).toFixed(6);

  const divergence = simulation.divergence();
  if (divergence && !divergence.expected) throw new Error(divergence.message);
  if (divergence) console.error(`warning: ${divergence.message}`);
  const characters = simulation.entities().characters.length;
  console.log(`{"ticks":${ticks},"characters":${characters},"step_seconds":${seconds},"hash":"${simulation.hash()}"}`);
} catch (error) {
  console.error(`error: ${about}${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
