import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openPage } from "./browser.mjs";

/** A .glb of one red triangle, 80 m across and 3 m up. */
function glb() {
  const corners = Buffer.from(new Float32Array([-40, 3, 40, 40, 3, 40, 0, 3, -40]).buffer);
  const json = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] } }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [-40, 3, -40], max: [40, 3, 40] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36 }],
  }).padEnd(1000);
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  return [...words(0x46546c67, 2, 1064, 1000, 0x4e4f534a), ...Buffer.from(json), ...words(36, 0x4e4942), ...corners];
}

test("the page is played by keys, mouse, touch and gamepad, and takes a dropped level", async (context) => {
  const server = spawn(process.execPath, [fileURLToPath(new URL("../examples/serve.mjs", import.meta.url)), "0"]);
  context.after(() => server.kill());
  const [address] = `${await once(server.stdout, "data")}`.match(/http\S+/);
  const { page, errors } = await openPage(context, { hasTouch: true });
  await page.goto(address);
  await page.evaluate(async () => void (window.main = await import("./main.mjs")));
  const until = (truth) => page.waitForFunction(`main.game && (({ position, yaw }) => ${truth})(main.game.player)`);
  const restart = async () => {
    await page.keyboard.press("r");
    await until("Math.abs(position.z - 5) < 0.01 && Math.abs(position.x) < 0.01 && yaw === 0");
  };

  await until("position.z === 5");
  assert.match(await page.waitForSelector("#sign kbd").then(() => page.textContent("#sign")), /Hold .* to sprint/);
  await page.keyboard.down("w");
  await until("position.z < 4");
  await page.keyboard.up("w");
  await restart();

  // Locked on, forward is towards the mark, wherever the character looked before.
  await page.keyboard.press("t");
  await page.locator("#lock").waitFor();
  await page.evaluate("main.game.player.look(180)");
  await page.keyboard.down("w");
  await until("position.z < 4.5");
  await page.keyboard.up("w");
  await page.keyboard.press("t");
  await page.locator("#lock").waitFor({ state: "hidden" });
  await restart();

  const fingers = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => fingers.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 60, y: 160 });
  await touch("touchMove", { x: 110, y: 160 });
  await until("position.x > 0.5");
  await touch("touchEnd");
  await restart();

  await page.evaluate(() => {
    navigator.getGamepads = () => [{ connected: true, axes: [-1, 0, 0, 0], buttons: [{ pressed: true }] }];
  });
  await until("position.x < -0.2 && position.y > 0.3");
  await page.evaluate(() => void (navigator.getGamepads = () => []));
  await restart();

  await page.mouse.move(100, 150);
  await page.mouse.down();
  await page.mouse.move(160, 150, { steps: 3 });
  await until("yaw !== 0");

  const drop = (name, bytes) =>
    page.evaluate(([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, [name, bytes]);
  await drop("<b>.glb", [1, 2, 3]);
  await page.getByText("<b>.glb: this is not a glTF").waitFor();
  await drop("own.glb", glb());
  await until("Math.abs(position.y - 3) < 0.01 && main.game.player.ground === 'ground'");
  assert.deepEqual(errors, []);
});
