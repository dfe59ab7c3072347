// The same crowd in each library: capsules of 0.6 by 1.8 m that run at 5 m/s, jump at 6.5, and climb steps of 0.4 m.

import RAPIER from "@dimforge/rapier3d-compat";
import { World } from "gardariki";

/** @typedef {import("gardariki").Vec3} Vec3 */
/**
 * @typedef {object} Crowd
 * @property {(who: number) => void} reset
 * @property {(who: number, yaw: number, jump: boolean) => void} steer The yaw is in radians.
 * @property {() => void} step
 * @property {(who: number) => Vec3} position
 */

const [DT, SPEED, JUMP, GRAVITY, STEP] = [1 / 60, 5, 6.5, 20, 0.4];

/** @param {Float32Array} triangles @param {Vec3[]} starts @returns {Promise<Crowd>} */
export async function gardariki(triangles, starts) {
  const world = await World.create();
  world.addMesh(triangles);
  const all = starts.map((start) => world.addCharacter(start, { layers: [] }));
  const intent = { forward: 1, jump: false };
  return {
    reset: (who) => all[who].teleport(starts[who]),
    steer(who, yaw, jump) {
      intent.jump = jump;
      all[who].look((yaw * 180) / Math.PI);
      all[who].intend(intent);
    },
    step: () => world.step(),
    position: (who) => all[who].position,
  };
}

/** @type {Record<string, typeof import("jolt-physics").default>} */
const jolts = {};

/**
 * Only Jolt's build for threads uses vector instructions.
 * @param {Float32Array} triangles @param {Vec3[]} starts @param {"plain" | "simd"} kind @returns {Promise<Crowd>}
 */
export async function jolt(triangles, starts, kind) {
  const load = () => (kind === "simd" ? import("jolt-physics/wasm-compat-multithread") : import("jolt-physics"));
  const Jolt = (jolts[kind] ??= await (await load()).default());
  const [settings, pairs] = [new Jolt.JoltSettings(), new Jolt.ObjectLayerPairFilterTable(2)];
  pairs.EnableCollision(0, 1);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(2, 1);
  [0, 1].forEach((layer) => layers.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(0)));
  settings.mMaxWorkerThreads = 0;
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 2);
  const engine = new Jolt.JoltInterface(settings);
  const [system, scratch] = [engine.GetPhysicsSystem(), engine.GetTempAllocator()];
  const unturned = new Jolt.Quat(0, 0, 0, 1);

  const list = new Jolt.TriangleList();
  list.resize(triangles.length / 9);
  for (let corner = 0; corner < triangles.length / 3; corner++) {
    const [x, y, z] = triangles.subarray(corner * 3, corner * 3 + 3);
    Object.assign(list.at(Math.floor(corner / 3)).get_mV(corner % 3), { x, y, z });
  }
  const [mesh, place] = [new Jolt.MeshShapeSettings(list).Create().Get(), new Jolt.RVec3(0, 0, 0)];
  const level = new Jolt.BodyCreationSettings(mesh, place, unturned, Jolt.EMotionType_Static, 0);
  system.GetBodyInterface().CreateAndAddBody(level, Jolt.EActivation_DontActivate);
  system.OptimizeBroadPhase();

  const body = new Jolt.CharacterVirtualSettings();
  body.mShape = new Jolt.CapsuleShape(0.6, 0.3);
  body.mMaxSlopeAngle = Math.PI / 4;
  body.mSupportingVolume = new Jolt.Plane(new Jolt.Vec3(0, 1, 0), 0.6);
  const all = starts.map(() => new Jolt.CharacterVirtual(body, place, unturned, system));
  const [velocity, gravity] = [new Jolt.Vec3(), new Jolt.Vec3(0, -GRAVITY, 0)];
  const update = new Jolt.ExtendedUpdateSettings();
  const broad = new Jolt.DefaultBroadPhaseLayerFilter(engine.GetObjectVsBroadPhaseLayerFilter(), 1);
  const objects = new Jolt.DefaultObjectLayerFilter(pairs, 1);
  const [bodies, shapes] = [new Jolt.BodyFilter(), new Jolt.ShapeFilter()];
  const [rises, read] = [new Float64Array(starts.length), { x: 0.5, y: 0.5, z: 0.5 }];
  return {
    reset(who) {
      place.Set(starts[who].x, starts[who].y + 0.9, starts[who].z);
      all[who].SetPosition(place);
      rises[who] = 0;
    },
    steer(who, yaw, jump) {
      if (rises[who] < 0.1 && all[who].GetGroundState() === Jolt.EGroundState_OnGround) rises[who] = jump ? JUMP : 0;
      velocity.Set(-SPEED * Math.sin(yaw), (rises[who] -= GRAVITY * DT), -SPEED * Math.cos(yaw));
      all[who].SetLinearVelocity(velocity);
    },
    step: () => all.forEach((one) => one.ExtendedUpdate(DT, gravity, update, broad, objects, bodies, shapes, scratch)),
    position(who) {
      const position = all[who].GetPosition();
      read.x = position.GetX();
      read.y = position.GetY();
      read.z = position.GetZ();
      return read;
    },
  };
}

/** Its world is stepped only once, to index the level. @param {Float32Array} triangles @param {Vec3[]} starts */
export async function rapier(triangles, starts) {
  await RAPIER.init();
  const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
  const indices = new Uint32Array(triangles.length / 3).map((_, at) => at);
  world.createCollider(RAPIER.ColliderDesc.trimesh(triangles, indices));
  world.step();
  // Added after the step, they are in no index, and so meet only the level.
  const hulls = starts.map(() => world.createCollider(RAPIER.ColliderDesc.capsule(0.6, 0.3).setSensor(true)));
  const controller = world.createCharacterController(0.01);
  controller.enableAutostep(STEP, 0.1, false);
  controller.enableSnapToGround(STEP);
  const all = starts.map((start) => ({ at: { ...start }, stride: { ...start }, rise: 0.5, grounded: false }));
  /** @type {Crowd} */
  const crowd = {
    reset(who) {
      Object.assign(all[who], { at: { ...starts[who], y: starts[who].y + 0.9 }, rise: 0, grounded: false });
      hulls[who].setTranslation(all[who].at);
    },
    steer(who, yaw, jump) {
      const one = all[who];
      if (one.grounded && one.rise < 0.1) one.rise = jump ? JUMP : 0;
      one.stride.x = -SPEED * DT * Math.sin(yaw);
      one.stride.y = (one.rise -= GRAVITY * DT) * DT;
      one.stride.z = -SPEED * DT * Math.cos(yaw);
    },
    step() {
      all.forEach((one, who) => {
        controller.computeColliderMovement(hulls[who], one.stride, RAPIER.QueryFilterFlags.EXCLUDE_SENSORS);
        const { x, y, z } = controller.computedMovement();
        one.grounded = controller.computedGrounded();
        one.at.x += x;
        one.at.y += y;
        one.at.z += z;
        hulls[who].setTranslation(one.at);
      });
    },
    position: (who) => all[who].at,
  };
  return crowd;
}
