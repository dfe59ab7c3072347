// Calls every function of the C library, rightly and wrongly. It runs in an empty folder that holds yard.ron.

#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "gardariki.h"

static int failures;

#define EXPECT(condition) \
  ((condition) ? 0 : (failures++, fprintf(stderr, "line %d: %s; last error: %s\n", __LINE__, #condition, gk_last_error())))
#define OK(call) EXPECT((call) == GK_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(gk_last_error(), words))
#define NEAR(value, wanted) EXPECT(fabs((value) - (wanted)) < 0.02)

static const float DT = 1.0f / 60;
static const GkIntent IDLE = {0};

// A floor at y = 0 that moves, with water over it.
typedef struct Belt {
  float speed, depth;
  bool talks_nonsense;
  GkCharacter caller;
  GkStatus calling_back;
} Belt;

static void sweep_belt(void *user, const GkSweep *sweep, GkHit *hit) {
  Belt *belt = user;
  float height = sweep->from.y - sweep->half.y;
  if (belt->caller.key) belt->calling_back = gk_character_look(belt->caller, 0, 0);
  hit->normal.y = belt->talks_nonsense ? NAN : 1;
  hit->velocity.x = belt->speed;
  hit->solid.index = 42;
  if (height <= 0) {
    hit->result = GK_SWEEP_INSIDE;
    hit->depth = -height;
  } else if (height + sweep->motion.y <= 0) {
    hit->result = GK_SWEEP_HIT;
    hit->fraction = height / -sweep->motion.y;
  }
}

static uint32_t contents_of_belt(void *user, GkVec3 point, uint32_t among) {
  return point.y < ((Belt *)user)->depth ? among & GK_LAYER_WATER : 0;
}

static void character_and_camera_on_our_own_world(void) {
  Belt belt = {.speed = 2};
  GkWorld world;
  GkCharacterSettings settings;
  GkCharacter character;
  GkCharacterState state;
  GkMoved moved;
  OK(gk_world_default(&world, sizeof world));
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  settings.speed = 3;
  OK(gk_character_create(&settings, (GkVec3){0, 1, 0}, &character));
  FAILS(gk_character_move(character, IDLE, &world, DT, NULL), GK_NULL, "world.sweep");
  world.user = &belt;
  world.sweep = sweep_belt;

  float landed = 0;
  for (int tick = 0; tick < 90; tick++) {
    OK(gk_character_move(character, (GkIntent){.forward = 1}, &world, DT, &moved));
    landed += moved.landed;
  }
  OK(gk_character_state(character, &state));
  EXPECT(fabs(landed - sqrt(2 * settings.gravity)) < 0.4);
  EXPECT(state.ground == GK_GROUND_GROUND && state.floor.kind == GK_SOLID_HOST && state.floor.index == 42);
  NEAR(state.feet.y, 0), NEAR(state.target.velocity.z, -3), EXPECT(state.feet.x > 1.5);

  GkCameraSettings lens;
  GkCamera camera;
  GkShot shot;
  OK(gk_camera_settings_default(&lens, sizeof lens));
  OK(gk_camera_create(&lens, &camera));
  OK(gk_character_look(character, 0, 60));
  OK(gk_character_state(character, &state));
  OK(gk_camera_update(camera, &state.target, &world, DT, &shot));
  EXPECT(shot.clear && shot.blocker.index == 42 && shot.pose.position.y > 0 && shot.pose.position.y < 0.3);
  OK(gk_camera_shift(camera, (GkVec3){64, 0, 0}));
  lens.rig = GK_RIG_FIRST_PERSON;
  OK(gk_camera_switch(camera, &lens, 0));
  OK(gk_camera_update(camera, &state.target, &world, DT, &shot));
  NEAR(shot.pose.position.y, settings.eye_height);

  float x = state.feet.x;
  belt.talks_nonsense = true;
  FAILS(gk_character_move(character, IDLE, &world, DT, NULL), GK_BAD_VALUE, "NaN");
  OK(gk_character_state(character, &state)), EXPECT(state.feet.x == x);
  belt = (Belt){.depth = 5, .caller = character};
  world.contents = contents_of_belt;
  OK(gk_character_teleport(character, (GkVec3){0, 1, 0}));
  OK(gk_character_move(character, IDLE, &world, DT, NULL));
  OK(gk_character_state(character, &state));
  EXPECT(belt.calling_back == GK_BUSY && state.liquid == GK_LAYER_WATER && state.target.teleported);
  OK(gk_character_move(character, IDLE, &world, DT, NULL));
  OK(gk_character_state(character, &state)), EXPECT(state.ground == GK_GROUND_SWIMMING);
  OK(gk_character_launch(character, (GkVec3){1, 0, 0}));
  OK(gk_character_move(character, IDLE, &world, DT, NULL));
  OK(gk_character_state(character, &state)), EXPECT(!state.target.teleported && state.feet.x > 0);

  FAILS(gk_character_move(character, IDLE, &world, NAN, NULL), GK_BAD_VALUE, "`dt`");
  FAILS(gk_character_teleport(character, (GkVec3){INFINITY, 0, 0}), GK_BAD_VALUE, "`feet`");
  FAILS(gk_character_state(character, NULL), GK_NULL, "`state`");
  FAILS(gk_character_state((GkCharacter){0}, &state), GK_NULL, "character");
  FAILS(gk_character_destroy((GkCharacter){camera.key}), GK_STALE_HANDLE, "never was");
  OK(gk_character_destroy(character)), OK(gk_camera_destroy(camera));
  FAILS(gk_character_destroy(character), GK_STALE_HANDLE, "destroyed");
  settings.width = -1;
  FAILS(gk_character_create(&settings, (GkVec3){0}, &character), GK_BAD_VALUE, "`width` is -1");
  FAILS(gk_character_create(&(GkCharacterSettings){0}, (GkVec3){0}, &character), GK_BAD_VALUE, "size is 0");
  FAILS(gk_camera_settings_default(&lens, sizeof lens - 4), GK_BAD_VALUE, "size");
}

static void filming(void) {
  Belt belt = {0};
  GkWorld world;
  GkCameraSettings lens;
  GkCamera camera;
  GkShot shot;
  GkHiding hiding;
  GkSolid chosen;
  OK(gk_world_default(&world, sizeof world)), OK(gk_camera_settings_default(&lens, sizeof lens));
  world.user = &belt, world.sweep = sweep_belt;
  lens.ron = "(rig: Orbit(distanse: 6))";
  FAILS(gk_camera_create(&lens, &camera), GK_BAD_VALUE, "did you mean");
  lens.ron = "(rig: Orbit(distance: 6))";
  OK(gk_camera_create(&lens, &camera));
  GkTarget target = {.centre = {0, 1, 0}, .eye = {0, 2, 0}};
  OK(gk_camera_update(camera, &target, &world, DT, &shot));
  target.eye.x = 1;
  OK(gk_camera_update(camera, &target, &world, DT, &shot));
  OK(gk_camera_shot_between(camera, &world, 0.5f, &(GkGaze){.yaw = 90}, 2, &shot));
  NEAR(shot.pose.position.x, 6.5), NEAR(shot.lens.aspect, 2);
  GkIntent intent = {.forward = 1};
  GkGaze gaze = {0};
  OK(gk_camera_command(camera, "Turn(yaw: 40, pitch: 0)")), OK(gk_camera_steer(camera, &intent, &gaze));
  NEAR(gaze.yaw, 40);
  GkSubject subjects[] = {{{0, -3, -2}, 1, 1, {GK_SOLID_HOST, 1}}, {{20, 2, 0}, 1, 1, {GK_SOLID_HOST, 2}}};
  OK(gk_camera_choose_lock(camera, &world, subjects, 2, &chosen)), EXPECT(chosen.index == 2);
  OK(gk_camera_group(camera, subjects, 2)), OK(gk_camera_update(camera, &target, &world, 1, &shot));
  EXPECT(shot.pose.position.z > 15);
  // A shift takes the group and the second point along, so the picture stays the same.
  OK(gk_camera_frame(camera, (GkQuat){.w = 1}, &(GkVec3){3, 2, -9}));
  for (int tick = 0; tick < 20; tick++) OK(gk_camera_update(camera, &target, &world, 1, &shot));
  GkShot shifted;
  GkTarget away = target;
  away.centre.x += 64, away.eye.x += 64;
  OK(gk_camera_shift(camera, (GkVec3){64, 0, 0})), OK(gk_camera_update(camera, &away, &world, 1, &shifted));
  NEAR(shifted.pose.position.x - 64, shot.pose.position.x), NEAR(shifted.pose.position.z, shot.pose.position.z);
  OK(gk_camera_shift(camera, (GkVec3){-64, 0, 0})), OK(gk_camera_frame(camera, (GkQuat){.w = 1}, NULL));
  lens.ron = "(rig: Fixed(at: (0, -5, 5)), clearance: Off)";
  OK(gk_camera_switch(camera, &lens, 0)), OK(gk_camera_update(camera, &target, &world, DT, &shot));
  OK(gk_camera_hiding(camera, &world, &hiding)), EXPECT(hiding.count == 1 && hiding.solids[0].index == 42);
  OK(gk_camera_destroy(camera));

  const char *scene = "(solids: [(shape: Box(90, 1, 90), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))],"
                      "characters: [(at: (12, 0, 0))])";
  GkSimulation simulation;
  GkCharacterState state;
  uint32_t other;
  OK(gk_simulation_from_scene(scene, strlen(scene), &simulation));
  OK(gk_simulation_choose_lock(simulation, GK_PLAYER_CAMERA, &other));
  OK(gk_simulation_lock_on(simulation, GK_PLAYER_CAMERA, other));
  for (int tick = 0; tick < 90; tick++) {
    OK(gk_simulation_steer(simulation, GK_PLAYER_CAMERA, (GkIntent){.forward = tick > 30}));
    OK(gk_simulation_step(simulation));
  }
  OK(gk_simulation_character(simulation, GK_PLAYER, &state)), EXPECT(state.feet.x > 4 && fabsf(state.feet.z) < 0.1f);
  OK(gk_simulation_shot_between(simulation, GK_PLAYER_CAMERA, 0.5f, NULL, 1, &shot)), EXPECT(shot.clear);
  OK(gk_simulation_hiding(simulation, GK_PLAYER_CAMERA, &hiding)), EXPECT(hiding.count == 0);
  OK(gk_simulation_destroy(simulation));
}

static uint64_t run(GkSimulation simulation, int ticks) {
  uint64_t hash = 0;
  while (ticks--) OK(gk_simulation_step(simulation));
  OK(gk_simulation_hash(simulation, &hash));
  return hash;
}

static void a_simulation_on_our_own_mesh(void) {
  const GkVec3 floor[] = {{-50, 0, -50}, {50, 0, -50}, {0, 0, 50}};
  const GkVec3 raft[] = {{-2, 0, -2}, {2, 0, -2}, {2, 0, 2}, {-2, 0, 2}, {0, -0.5f, 0}};
  const uint32_t corners[] = {0, 1, 2, 0, 1, 9};
  GkSimulation simulation;
  FAILS(gk_simulation_from_mesh(floor, 3, corners, 6, &simulation), GK_BAD_VALUE, "vertex 9");
  FAILS(gk_simulation_from_mesh(NULL, 3, corners, 3, &simulation), GK_NULL, "`vertices`");
  FAILS(gk_simulation_from_scene("(solds: [])", 11, &simulation), GK_BAD_FILE, "did you mean `solids`");
  FAILS(gk_simulation_from_map("no map", 6, &simulation), GK_BAD_FILE, "");
  FAILS(gk_simulation_open("absent.ron", NULL, &simulation), GK_BAD_FILE, "absent.ron");
  OK(gk_simulation_from_mesh(floor, 3, corners, 3, &simulation));

  GkPose pose = {.position = {10, 1, 0}, .rotation = {.w = 1}};
  GkCharacterSettings settings;
  GkCameraSettings lens;
  uint32_t solid, rider, camera, ball, found;
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_QUAKE));
  OK(gk_camera_settings_default(&lens, sizeof lens));
  OK(gk_simulation_add_solid(simulation, raft, 5, NULL, 0, pose, &solid));
  OK(gk_simulation_add_character(simulation, &settings, pose.position, &rider));
  OK(gk_simulation_add_camera(simulation, &lens, rider, &camera));
  OK(gk_simulation_look(simulation, rider, 90, 0));
  OK(gk_simulation_command(simulation, "AddBody(name: \"ball\", shape: Sphere(0.5), at: (-9, 1, 0))", &ball));
  OK(gk_simulation_find(simulation, "ball", &found)), EXPECT(found == ball);
  OK(gk_simulation_command(simulation, "Fire(id: (0))", &found)), EXPECT(found == GK_NO_ID);
  FAILS(gk_simulation_command(simulation, "TickRat(30)", NULL), GK_BAD_VALUE, "did you mean `TickRate`");
  run(simulation, 10);
  for (int tick = 0; tick < 60; tick++) {
    pose.position.z -= 0.05f;
    OK(gk_simulation_move_solid(simulation, solid, pose));
    run(simulation, 1);
  }
  GkCharacterState state;
  GkShot shot;
  GkHit hit;
  OK(gk_simulation_character(simulation, rider, &state));
  NEAR(state.feet.z, -3), EXPECT(state.floor.kind == GK_SOLID_ENTITY && state.floor.index == solid);
  OK(gk_simulation_shot(simulation, camera, &shot)), NEAR(shot.pose.position.x, 14);
  OK(gk_simulation_pose(simulation, ball, &pose)), NEAR(pose.position.y, 0.5);
  GkSweep ray = {.from = {11.5f, 5, -3}, .motion = {0, -8, 0}, .layers = GK_LAYER_SOLID};
  OK(gk_simulation_sweep(simulation, &ray, &hit)), NEAR(hit.fraction, 0.5), EXPECT(hit.solid.index == solid);
  static GkSweep rays[600];
  static GkHit hits[600];
  for (int i = 0; i < 600; i++) rays[i] = ray, rays[i].motion.y = i % 2 ? -8 : 1;
  OK(gk_simulation_sweep_many(simulation, rays, 600, hits, 1)), NEAR(hits[599].fraction, 0.5);
  EXPECT(hits[598].result == GK_SWEEP_CLEAR);
  FAILS(gk_simulation_sweep_many(simulation, rays, 600, NULL, 2), GK_NULL, "hits");
  size_t met;
  OK(gk_simulation_sweep_all(simulation, &ray, hits, 600, &met)), EXPECT(met == 2 && hits[0].solid.index == solid);
  OK(gk_simulation_sweep_all(simulation, &ray, NULL, 0, &met)), EXPECT(met == 2);
  GkSolid both[] = {hits[0].solid, hits[1].solid};
  ray.ignored = both, ray.ignored_count = 2;
  OK(gk_simulation_sweep(simulation, &ray, &hit)), EXPECT(hit.result == GK_SWEEP_CLEAR);
  OK(gk_simulation_keep_history(simulation, 4));
  GkSweep late = {.from = {state.feet.x, 9, state.feet.z}, .motion = {0, -9, 0}, .layers = GK_LAYER_CHARACTER};
  OK(gk_simulation_teleport(simulation, rider, (GkVec3){-5, 0, 5}, 0)), run(simulation, 1);
  OK(gk_simulation_sweep(simulation, &late, &hit)), EXPECT(hit.result == GK_SWEEP_CLEAR);
  late.ticks_ago = 1;
  OK(gk_simulation_sweep(simulation, &late, &hit)), EXPECT(hit.result == GK_SWEEP_HIT && hit.solid.index == rider);
  late.ticks_ago = 5;
  EXPECT(gk_simulation_sweep(simulation, &late, &hit) != GK_OK);

  const GkEvent *events;
  size_t count;
  OK(gk_simulation_teleport(simulation, GK_PLAYER, (GkVec3){0, 0, 0}, 0));
  run(simulation, 5);
  OK(gk_simulation_intent(simulation, GK_PLAYER, (GkIntent){.jump = true}));
  run(simulation, 1);
  OK(gk_simulation_events(simulation, &events, &count));
  EXPECT(count == 1 && events[0].kind == GK_EVENT_JUMPED && events[0].id == GK_PLAYER);

  OK(gk_simulation_remove(simulation, rider));
  FAILS(gk_simulation_shot(simulation, camera, &shot), GK_NO_SUCH_ENTITY, "does not exist");
  FAILS(gk_simulation_intent(simulation, solid, IDLE), GK_NO_SUCH_ENTITY, "another kind");
  FAILS(gk_simulation_look(simulation, GK_PLAYER, NAN, 0), GK_BAD_VALUE, "finite");
  OK(gk_simulation_destroy(simulation));
  FAILS(gk_simulation_step(simulation), GK_STALE_HANDLE, "simulation");
}

static void points_triangles_and_materials(void) {
  const char *obj = "v -2 1 -2\nv -2 1 2\nv 2 1 2\nv 2 1 -2\nusemtl snow\nf 1 2 3\nusemtl gravel\nf 1 3 4\n";
  GkSimulation simulation;
  FAILS(gk_simulation_from_file("f 1 2 3", 7, 1, &simulation), GK_BAD_FILE, "line 1");
  OK(gk_simulation_from_file(obj, strlen(obj), 2, &simulation));
  GkSweep ray = {.from = {3, 9, -1}, .motion = {0, -9, 0}, .layers = GK_LAYER_SOLID};
  GkHit hit;
  GkCharacterState state;
  char name[7];
  OK(gk_simulation_sweep(simulation, &ray, &hit));
  EXPECT(hit.result == GK_SWEEP_HIT && hit.has_point && hit.triangle == 1 && hit.grip == 1), NEAR(hit.point.y, 2);
  FAILS(gk_simulation_material_name(simulation, hit.material, name, 6), GK_BAD_VALUE, "7 bytes");
  OK(gk_simulation_material_name(simulation, hit.material, name, sizeof name));
  EXPECT(strcmp(name, "gravel") == 0);
  ray.shape = GK_SHAPE_TILTED, ray.radius = 0.5f, ray.axis = (GkVec3){0.3f, 0.4f, 0};
  OK(gk_simulation_sweep(simulation, &ray, &hit)), NEAR(9 * hit.fraction, 6.1), NEAR(hit.point.x, 2.7);
  ray.radius = NAN;
  FAILS(gk_simulation_sweep(simulation, &ray, &hit), GK_BAD_VALUE, "`radius`");

  GkVec3 feet = {-3, 2.1f, 1};
  GkCharacter walker;
  GkCharacterSettings settings;
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  OK(gk_character_create(&settings, feet, &walker));
  OK(gk_character_state(walker, &state));
  EXPECT(state.floor.kind == GK_SOLID_NONE && state.floor_triangle == GK_NO_TRIANGLE);
  OK(gk_simulation_teleport(simulation, GK_PLAYER, feet, 0));
  for (int tick = 0; tick < 20; tick++) OK(gk_simulation_step(simulation));
  OK(gk_simulation_character(simulation, GK_PLAYER, &state));
  OK(gk_simulation_material_name(simulation, state.floor_material, name, sizeof name));
  EXPECT(state.floor_triangle == 0 && strcmp(name, "snow") == 0);
  NEAR(state.floor_point.x, -3), NEAR(state.floor_normal.y, 1);

  Belt belt = {0};
  GkWorld world;
  OK(gk_world_default(&world, sizeof world));
  world.user = &belt;
  world.sweep = sweep_belt;
  for (int tick = 0; tick < 60; tick++) OK(gk_character_move(walker, IDLE, &world, DT, NULL));
  OK(gk_character_state(walker, &state));
  EXPECT(state.floor_material == 0), NEAR(state.floor_point.x, -3), NEAR(state.floor_point.y, 0);
  OK(gk_character_destroy(walker));
  OK(gk_simulation_destroy(simulation));
}

static void saves_and_sockets(void) {
  GkSimulation one, other;
  GkCheckpoint checkpoint;
  const void *bytes;
  size_t length;
  uint64_t tick;
  OK(gk_simulation_open("yard.ron", NULL, &one)), OK(gk_simulation_open("yard.ron", NULL, &other));
  run(one, 30);
  OK(gk_simulation_checkpoint(one, &checkpoint)), OK(gk_simulation_save(one, &bytes, &length));
  uint64_t later = run(one, 30);
  OK(gk_simulation_restore(one, checkpoint)), EXPECT(run(one, 30) == later);
  OK(gk_simulation_load(other, bytes, length, GK_LOAD_TRUSTED)), EXPECT(run(other, 30) == later);
  OK(gk_simulation_load(other, bytes, length, 0));
  OK(gk_simulation_tick(other, &tick)), EXPECT(tick == 30);
  FAILS(gk_simulation_load(other, bytes, length - 1, 0), GK_BAD_FILE, "cut short");
  FAILS(gk_simulation_restore(other, checkpoint), GK_BAD_VALUE, "another stage");
  OK(gk_simulation_save_file(one, "yard.save")), EXPECT(access("yard.save", R_OK) == 0);
  FAILS(gk_simulation_save_file(one, "absent/yard.save"), GK_SYSTEM_ERROR, "absent/yard.save");

  OK(gk_simulation_restore(one, checkpoint));
  OK(gk_simulation_serve(one, "socket")), EXPECT(access("socket", W_OK) == 0 && run(one, 30) == later);
  FAILS(gk_simulation_serve(other, "yard.ron"), GK_SYSTEM_ERROR, "not a socket");
  OK(gk_simulation_serve(one, NULL)), EXPECT(access("socket", F_OK) != 0);
  OK(gk_checkpoint_destroy(checkpoint)), OK(gk_simulation_destroy(one)), OK(gk_simulation_destroy(other));
}

static GkVec3 feet_of(GkSimulation simulation, uint32_t id) {
  GkCharacterState state = {0};
  OK(gk_simulation_character(simulation, id, &state));
  return state.feet;
}

// Counts the events of a kind in so many ticks.
static int happen(GkSimulation simulation, uint32_t kind, int ticks) {
  const GkEvent *events;
  size_t count, found = 0;
  while (ticks--) {
    OK(gk_simulation_step(simulation)), OK(gk_simulation_events(simulation, &events, &count));
    while (count--) found += events[count].kind == kind;
  }
  return found;
}

static void a_body_is_thrown_through_a_trigger(void) {
  const char *scene = "(spawns: [()], solids: [(shape: Box(60, 1, 60), at: (0, -1, 0))],"
                      " triggers: [(at: (0, 0, -4), size: (4, 4, 0.1))], bodies: [(shape: Sphere(0.2), at: (0, 0.2, -1))])";
  GkSimulation simulation;
  OK(gk_simulation_from_scene(scene, strlen(scene), &simulation));
  OK(gk_simulation_command(simulation, "PickUp(id: (0))", NULL));
  EXPECT(happen(simulation, GK_EVENT_RELEASED, 40) == 0);
  OK(gk_simulation_command(simulation, "Throw(id: (0))", NULL));
  EXPECT(happen(simulation, GK_EVENT_BODY_ENTERED_TRIGGER, 30) == 1);
  FAILS(gk_simulation_command(simulation, "Drop(id: (0))", NULL), GK_BAD_VALUE, "carries nothing");
  OK(gk_simulation_destroy(simulation));
}

// A level square of 40 m at y = 0, from x = z = 0.
static GkChunk supply_meadow(void *user, const char *name) {
  GkChunk chunk = {0};
  ++*(int *)user;
  if (strcmp(name, "meadow") == 0) OK(gk_chunk_from_heights(name, (float[9]){0}, 9, 3, 20, &chunk));
  return chunk;
}

// The player stands in the middle of a meadow, at the origin, and does not respawn.
static GkSimulation on_a_meadow(void) {
  GkRules rules;
  GkSimulation simulation;
  GkChunk meadow = supply_meadow(&(int){0}, "meadow");
  OK(gk_rules_default(&rules, sizeof rules));
  rules.respawn = false;
  OK(gk_simulation_create(&rules, &simulation));
  OK(gk_simulation_add_chunk(simulation, meadow, (GkPose){{-20, 0, -20}, {.w = 1}}, NULL));
  OK(gk_chunk_destroy(meadow));
  run(simulation, 40);
  return simulation;
}

static void rules_movers_triggers_and_bodies(void) {
  const GkVec3 wedge[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  GkSimulation simulation = on_a_meadow();
  GkRules rules;
  GkMoverSettings mover;
  GkTriggerSettings trigger;
  GkBodySettings body;
  GkPose pose;
  uint32_t gate, trap, ball;
  float health;
  OK(gk_simulation_rules(simulation, &rules, sizeof rules)), EXPECT(!rules.respawn && rules.body_gravity < 0);
  rules.health = 250, rules.body_gravity = 0;
  OK(gk_simulation_set_rules(simulation, &rules));
  OK(gk_mover_settings_default(&mover, sizeof mover));
  OK(gk_trigger_settings_default(&trigger, sizeof trigger));
  OK(gk_body_settings_default(&body, sizeof body));
  mover.name = trigger.target = "gate", mover.at.x = 9;
  trigger.effect = GK_EFFECT_HURT, trigger.amount = 30, trigger.wait = -1, trigger.extent = (GkVec3){2, 2, 2};
  body.shape = GK_SHAPE_CAPSULE, body.at.y = 9, body.mass = 2;
  FAILS(gk_simulation_add_trigger(simulation, &trigger, NULL), GK_BAD_VALUE, "`gate`");
  OK(gk_simulation_add_mover(simulation, &mover, wedge, 4, NULL, 0, &gate));
  OK(gk_simulation_add_trigger(simulation, &trigger, &trap));
  OK(gk_simulation_add_body(simulation, &body, &ball));
  OK(gk_simulation_strike(simulation, ball, (GkVec3){2, 0, 0}, NULL));
  OK(gk_simulation_set_tick_rate(simulation, 30));
  run(simulation, 60);
  OK(gk_simulation_pose(simulation, gate, &pose)), NEAR(pose.position.y, 3);
  OK(gk_simulation_pose(simulation, ball, &pose)), NEAR(pose.position.x, 2), NEAR(pose.position.y, 9);
  OK(gk_simulation_fire(simulation, gate));
  OK(gk_simulation_health(simulation, GK_PLAYER, &health)), NEAR(health, 70);
  OK(gk_simulation_set_health(simulation, GK_PLAYER, 0)), EXPECT(happen(simulation, GK_EVENT_DIED, 5) == 1);
  OK(gk_simulation_respawn(simulation, GK_PLAYER));
  OK(gk_simulation_health(simulation, GK_PLAYER, &health)), NEAR(health, 250);
  OK(gk_simulation_launch(simulation, GK_PLAYER, (GkVec3){-40, 9, 0})), EXPECT(happen(simulation, GK_EVENT_FELL, 99) == 1);

  rules.player = false;
  OK(gk_simulation_restart(simulation, &rules));
  FAILS(gk_simulation_health(simulation, GK_PLAYER, &health), GK_NO_SUCH_ENTITY, "entity 0");
  rules.fall_depth = NAN, mover.motion = 99;
  FAILS(gk_simulation_set_rules(simulation, &rules), GK_BAD_VALUE, "`fall_depth`");
  FAILS(gk_simulation_add_mover(simulation, &mover, wedge, 4, NULL, 0, NULL), GK_BAD_VALUE, "`motion` is 99");
  OK(gk_simulation_destroy(simulation));
}

static void chunks_the_origin_and_our_own_ground(void) {
  const GkVec3 shelf[] = {{-5, 0, -5}, {5, 0, -5}, {0, 0, 5}};
  GkSimulation simulation = on_a_meadow(), other;
  GkChunk chunk;
  const void *bytes;
  size_t length;
  double origin[3];
  int asked = 0;
  OK(gk_simulation_move_origin(simulation, (GkVec3){1024, 0, 0}));
  OK(gk_simulation_origin(simulation, origin)), EXPECT(origin[0] == 1024 && origin[2] == 0);
  uint64_t hash = run(simulation, 9);
  NEAR(feet_of(simulation, GK_PLAYER).x, -1024), NEAR(feet_of(simulation, GK_PLAYER).y, 0);
  OK(gk_simulation_save(simulation, &bytes, &length)), OK(gk_simulation_from_scene("()", 2, &other));
  FAILS(gk_simulation_load(other, bytes, length, 0), GK_BAD_FILE, "`meadow`");
  OK(gk_simulation_supply_chunks(other, supply_meadow, &asked));
  OK(gk_simulation_load(other, bytes, length, 0)), EXPECT(asked == 1 && run(other, 0) == hash);
  FAILS(gk_chunk_from_heights("odd", (float[5]){0}, 5, 3, 1, &chunk), GK_BAD_VALUE, "");
  OK(gk_chunk_from_mesh("shelf", shelf, 3, (uint32_t[]){0, 1, 2}, 3, &chunk));
  OK(gk_simulation_add_chunk(other, chunk, (GkPose){{0, 5, 0}, {.w = 1}}, NULL)), OK(gk_chunk_destroy(chunk));
  OK(gk_simulation_teleport(other, GK_PLAYER, (GkVec3){0, 6, 0}, 0));
  run(other, 40), NEAR(feet_of(other, GK_PLAYER).y, 5);

  Belt belt = {0};
  GkWorld world;
  OK(gk_world_default(&world, sizeof world));
  world.user = &belt, world.sweep = sweep_belt;
  OK(gk_simulation_set_ground(simulation, &world, 0));
  OK(gk_simulation_teleport(simulation, GK_PLAYER, (GkVec3){0, 1, 0}, 0));
  run(simulation, 40), NEAR(feet_of(simulation, GK_PLAYER).y, 0);
  belt.talks_nonsense = true;
  FAILS(gk_simulation_step(simulation), GK_BAD_VALUE, "NaN");
  GkHit hit;
  GkSweep ray = {.from = {0, 9, 0}, .motion = {0, -20, 0}, .layers = GK_LAYER_SOLID};
  FAILS(gk_simulation_sweep(simulation, &ray, &hit), GK_BAD_VALUE, "NaN");
  belt.talks_nonsense = false;
  OK(gk_simulation_step(simulation));
  OK(gk_simulation_set_ground(simulation, NULL, 0)), EXPECT(happen(simulation, GK_EVENT_FELL, 120) == 1);
  OK(gk_simulation_destroy(simulation)), OK(gk_simulation_destroy(other));
}

static void sweep_on_our_thread(void *user, const GkSweep *sweep, GkHit *hit) {
  (void)sweep, (void)hit;
  EXPECT(pthread_equal(*(pthread_t *)user, pthread_self()));
}

static void cast_many_rays(void *user, GkSimulation simulation) {
  static GkSweep rays[6000];
  static GkHit hits[6000];
  (void)user;
  for (int i = 0; i < 6000; i++) rays[i].from.y = 9, rays[i].motion.y = -1, rays[i].layers = GK_LAYER_SOLID;
  OK(gk_simulation_sweep_many(simulation, rays, 6000, hits, 4));
}

static void a_system_asks_our_ground_on_our_thread(void) {
  GkSimulation simulation = on_a_meadow();
  pthread_t ours = pthread_self();
  GkWorld world;
  OK(gk_world_default(&world, sizeof world));
  world.user = &ours, world.sweep = sweep_on_our_thread;
  OK(gk_simulation_set_ground(simulation, &world, 0));
  OK(gk_simulation_add_system(simulation, GK_PHASE_END, cast_many_rays, NULL));
  OK(gk_simulation_step(simulation)), OK(gk_simulation_destroy(simulation));
}

// Button 3 throws the player up, if they have the fuel.
static void jetpack(void *user, GkSimulation simulation) {
  GkInput input;
  uint8_t fuel = 0;
  size_t length;
  *(GkSimulation *)user = simulation;
  OK(gk_simulation_input(simulation, GK_PLAYER, &input, sizeof input));
  OK(gk_simulation_data(simulation, GK_PLAYER, &fuel, 1, &length));
  if (!(input.pressed & 1 << 3) || !fuel--) return;
  OK(gk_simulation_set_data(simulation, GK_PLAYER, &fuel, 1));
  OK(gk_simulation_launch(simulation, GK_PLAYER, (GkVec3){0, input.axes[0], 0}));
  FAILS(gk_simulation_step(simulation), GK_BUSY, "cannot");
}

static bool refuel(void *user, GkSimulation simulation, const void *bytes, size_t length) {
  (void)user;
  return length == 1 && gk_simulation_set_data(simulation, GK_PLAYER, bytes, length) == GK_OK;
}

static void a_game_of_our_own_is_recorded_and_replayed(void) {
  GkSimulation both[] = {on_a_meadow(), on_a_meadow()}, game = both[0], again = both[1], lent;
  GkInput input;
  const void *bytes;
  const char *text;
  size_t length;
  uint64_t ticks, diverged = 1;
  uint32_t id;
  for (int index = 0; index < 2; index++) {
    OK(gk_simulation_add_system(both[index], GK_PHASE_BEFORE_CHARACTERS, jetpack, &lent));
    OK(gk_simulation_add_handler(both[index], "refuel", refuel, NULL));
  }
  OK(gk_simulation_record(game));
  FAILS(gk_simulation_send(game, "refuel", "ab", 2), GK_BAD_VALUE, "`refuel` has refused");
  FAILS(gk_simulation_send(game, "reful", NULL, 0), GK_BAD_VALUE, "no command `reful`");
  OK(gk_simulation_send(game, "refuel", &(uint8_t){2}, 1));
  OK(gk_input_default(&input, sizeof input));
  input.axes[0] = 4;
  int landings = 0;
  for (int turn = 0; turn < 6; turn++) {
    input.buttons ^= 1 << 3;
    OK(gk_simulation_set_input(game, GK_PLAYER, &input));
    landings += happen(game, GK_EVENT_LANDED, 40);
  }
  EXPECT(landings == 2);
  FAILS(gk_simulation_step(lent), GK_STALE_HANDLE, "");

  OK(gk_simulation_recording(game, &bytes, &length));
  OK(gk_simulation_replay(again, bytes, length, &ticks)), EXPECT(ticks == 240);
  while (ticks--) OK(gk_simulation_replay_step(again, &diverged));
  FAILS(gk_simulation_replay_step(again, &diverged), GK_BAD_VALUE, "ticks left");
  OK(gk_simulation_difference(game, again, &id, &text)), EXPECT(!diverged && !text && id == GK_NO_ID);
  OK(gk_simulation_set_health(again, GK_PLAYER, 1));
  OK(gk_simulation_difference(game, again, &id, &text)), EXPECT(id == GK_PLAYER && strstr(text, "life.health"));
  OK(gk_simulation_destroy(game)), OK(gk_simulation_destroy(again));
}

static bool recording_has_ended(GkSimulation simulation) {
  const GkEvent *events;
  size_t count;
  OK(gk_simulation_events(simulation, &events, &count));
  return count == 1 && events[0].kind == GK_EVENT_RECORDING_ENDED;
}

static void a_recording_outlives_rollbacks_and_loads(void) {
  GkSimulation game = on_a_meadow(), again = on_a_meadow();
  GkCheckpoint inside;
  const void *save, *replay;
  size_t save_length, replay_length;
  uint64_t ticks, diverged = 1;
  OK(gk_simulation_save(game, &save, &save_length)), OK(gk_simulation_record(game));
  run(game, 10), OK(gk_simulation_checkpoint(game, &inside)), run(game, 20);
  OK(gk_simulation_restore(game, inside)), EXPECT(!recording_has_ended(game));
  run(game, 5);
  OK(gk_simulation_load(game, save, save_length, 0)), EXPECT(recording_has_ended(game));
  EXPECT(happen(game, GK_EVENT_RECORDING_ENDED, 3) == 1);
  OK(gk_simulation_recording(game, &replay, &replay_length));
  OK(gk_simulation_replay(again, replay, replay_length, &ticks)), EXPECT(ticks == 15);
  while (ticks--) OK(gk_simulation_replay_step(again, &diverged));
  EXPECT(!diverged && gk_simulation_save_file(game, "yard.ron") != GK_OK && strstr(gk_last_error(), "not a save"));
  GkRules rules;
  OK(gk_simulation_rules(game, &rules, sizeof rules)), OK(gk_simulation_record(game)), run(game, 10);
  OK(gk_simulation_restart(game, &rules)), EXPECT(recording_has_ended(game));
  OK(gk_checkpoint_destroy(inside)), OK(gk_simulation_destroy(game)), OK(gk_simulation_destroy(again));
}

static void a_save_outlives_a_patch(void) {
  const char *scenes[] = {"(solids: [(shape: Box(9, 1, 9))])", "(solids: [(shape: Box(9, 1, 9))], triggers: [(name: \"bell\")])"};
  GkSimulation old, patched;
  const void *save;
  const char *text;
  size_t length;
  uint32_t kind, id;
  OK(gk_simulation_from_scene(scenes[0], strlen(scenes[0]), &old));
  OK(gk_simulation_from_scene(scenes[1], strlen(scenes[1]), &patched));
  OK(gk_simulation_save(old, &save, &length)), OK(gk_simulation_load(patched, save, length, 0));
  OK(gk_simulation_scene_change(patched, 0, &kind, &id, &text));
  EXPECT(kind == GK_CHANGE_ADDED && id == 2 && !strcmp(text, "added trigger `bell`"));
  OK(gk_simulation_scene_change(patched, 1, &kind, &id, &text)), EXPECT(!kind && !text && id == GK_NO_ID);
  OK(gk_simulation_destroy(old)), OK(gk_simulation_destroy(patched));
}

static void peers_and_a_predicted_character(void) {
  GkSimulation server, peer;
  GkCameraSettings lens;
  GkShot shot;
  const void *save;
  size_t length;
  uint32_t camera;
  OK(gk_simulation_open("yard.ron", NULL, &server)), OK(gk_simulation_open("yard.ron", NULL, &peer));
  run(server, 30);
  OK(gk_camera_settings_default(&lens, sizeof lens));
  OK(gk_simulation_add_local_camera(peer, &lens, GK_PLAYER, &camera));
  OK(gk_simulation_save(server, &save, &length)), OK(gk_simulation_load(peer, save, length, 0));
  OK(gk_simulation_rebuild_solver(server)), OK(gk_simulation_rebuild_solver(peer));
  lens.rig = GK_RIG_FIRST_PERSON;
  OK(gk_simulation_switch_camera(peer, camera, &lens, 0));
  EXPECT(run(server, 60) == run(peer, 60));
  OK(gk_simulation_shot(peer, camera, &shot)), NEAR(shot.pose.position.x, feet_of(peer, GK_PLAYER).x);
  OK(gk_simulation_destroy(server)), OK(gk_simulation_destroy(peer));

  GkCharacterSettings settings;
  GkCharacter own;
  GkCharacterState state;
  char packed[GK_PACKED_CHARACTER_BYTES];
  const GkIntent onwards = {.forward = 1};
  server = on_a_meadow();
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  OK(gk_character_create(&settings, (GkVec3){0}, &own));
  settings.speed = 2, settings.height = 2.4f, settings.layers = 0;
  OK(gk_character_tune(own, &settings)), OK(gk_simulation_tune(server, GK_PLAYER, &settings)), run(server, 1);
  OK(gk_character_state(own, &state)), NEAR(state.feet.y, 0), NEAR(state.half.y, 1.2);
  FAILS(gk_simulation_pack_character(server, GK_PLAYER, packed, 8, &length), GK_BAD_VALUE, "`room` is 8");
  OK(gk_simulation_pack_character(server, GK_PLAYER, packed, sizeof packed, &length));
  FAILS(gk_character_unpack(own, packed, length - 1), GK_BAD_VALUE, "cannot be read");
  OK(gk_character_unpack(own, packed, length));
  for (int tick = 0; tick < 60; tick++) OK(gk_character_move_in(own, onwards, server, DT, NULL));
  OK(gk_simulation_intent(server, GK_PLAYER, onwards)), run(server, 60);
  OK(gk_character_state(own, &state)), EXPECT(state.feet.z < -1.5 && state.feet.z == feet_of(server, GK_PLAYER).z);
  OK(gk_character_shift(own, (GkVec3){8, 0, 0})), OK(gk_character_pack(own, packed, sizeof packed, &length));
  OK(gk_simulation_unpack_character(server, GK_PLAYER, packed, length)), NEAR(feet_of(server, GK_PLAYER).x, 8);
  settings.width = -1;
  FAILS(gk_character_tune(own, &settings), GK_BAD_VALUE, "`width`");
  OK(gk_character_destroy(own)), OK(gk_simulation_destroy(server));
}

static void a_predicted_character_falls_as_the_servers_does(void) {
  const char scene[] = "(gravity: Towards(0, 0, 0), spawns: [(at: (0, 3, 0))], solids: [(shape: Box(6, 6, 6), at: (0, -3, 0))],"
                       "player: (settings: (layers: [], slope_limit: 70)))";
  const GkIntent onwards = {.forward = 1, .right = 0.25f};
  GkSimulation server;
  GkCharacterSettings settings;
  GkCharacter own;
  GkCharacterState ours, theirs;
  char packed[GK_PACKED_CHARACTER_BYTES];
  size_t length;
  OK(gk_simulation_from_scene(scene, sizeof scene - 1, &server));
  OK(gk_simulation_settings(server, GK_PLAYER, &settings, sizeof settings));
  OK(gk_character_create(&settings, (GkVec3){0}, &own));
  OK(gk_simulation_pack_character(server, GK_PLAYER, packed, sizeof packed, &length));
  OK(gk_character_unpack(own, packed, length)), OK(gk_simulation_intent(server, GK_PLAYER, onwards));
  for (int tick = 0; tick < 150; tick++) {
    if (tick == 120) {
      EXPECT(ours.up.y < 0);
      OK(gk_simulation_set_own_gravity(server, GK_PLAYER, GK_GRAVITY_ALONG, (GkVec3){1, 0, 0}));
      OK(gk_character_set_own_gravity(own, GK_GRAVITY_ALONG, (GkVec3){1, 0, 0}));
    }
    OK(gk_character_move_in(own, onwards, server, DT, NULL)), run(server, 1);
    OK(gk_character_state(own, &ours)), OK(gk_simulation_character(server, GK_PLAYER, &theirs));
    EXPECT(memcmp(&ours.feet, &theirs.feet, sizeof ours.feet) == 0);
  }
  NEAR(ours.up.x, -1);
  FAILS(gk_character_set_own_gravity(own, GK_GRAVITY_ALONG, (GkVec3){0}), GK_BAD_VALUE, "no direction");
  OK(gk_character_destroy(own)), OK(gk_simulation_destroy(server));
}

// A floor at y = 0 with the grip, belt and spin of the hit that is its `user`. It spins about the Y axis.
static void sweep_finished(void *user, const GkSweep *sweep, GkHit *hit) {
  const GkHit *finish = user;
  sweep_belt(&(Belt){0}, sweep, hit);
  hit->grip = finish->grip, hit->belt = finish->belt, hit->spin = finish->spin;
  hit->material = 7, hit->triangle = 8, hit->has_point = true;
  hit->point.x = sweep->from.x + sweep->motion.x * hit->fraction;
  hit->point.z = sweep->from.z + sweep->motion.z * hit->fraction;
  hit->velocity = (GkVec3){finish->spin.y * hit->point.z, 0, -finish->spin.y * hit->point.x};
}

// Where a character that starts at x = 2 is after some ticks.
static GkVec3 feet_after(int ticks, GkIntent intent, GkHit finish) {
  GkWorld world;
  GkCharacterSettings settings;
  GkCharacter character;
  GkCharacterState state;
  OK(gk_world_default(&world, sizeof world));
  world.user = &finish, world.sweep = sweep_finished;
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  OK(gk_character_create(&settings, (GkVec3){2, 0, 0}, &character));
  while (ticks--) OK(gk_character_move(character, intent, &world, DT, NULL));
  OK(gk_character_state(character, &state));
  EXPECT(state.floor_material == 7 && state.floor_triangle == 8 && state.floor_grip == finish.grip);
  finish.grip = -1;
  FAILS(gk_character_move(character, intent, &world, DT, NULL), GK_BAD_VALUE, "grip: -1");
  OK(gk_character_destroy(character));
  return state.feet;
}

static void our_own_ice_belt_and_turntable(void) {
  const GkIntent onwards = {.forward = 1};
  EXPECT(feet_after(30, onwards, (GkHit){.grip = 0.1f}).z > feet_after(30, onwards, (GkHit){.grip = 1}).z / 2);
  EXPECT(fabs(feet_after(120, IDLE, (GkHit){.grip = 1, .belt = {0, 0, 3}}).z - 6) < 0.5);
  GkVec3 spun = feet_after(600, IDLE, (GkHit){.grip = 1, .spin = {0, 2, 0}});
  EXPECT(fabs(hypot(spun.x, spun.z) - 2) < 0.05 && spun.z < -1);
}

static void paths_and_a_mind(void) {
  GkSimulation simulation = on_a_meadow();
  GkVec3 from = {0, 0, 0}, to = {8, 0, 0}, low = {3, 0, -4}, high = {5, 4, 4};
  GkCorner corners[8];
  GkPlace place;
  GkMindSettings settings;
  GkMindState mind;
  size_t count;
  uint32_t closed, link;
  OK(gk_simulation_path(simulation, GK_NO_ID, from, to, NULL, 0, &count)), EXPECT(count == 2);
  OK(gk_simulation_add_route_area(simulation, low, high, INFINITY, &closed));
  OK(gk_simulation_path(simulation, 0, from, to, corners, 8, &count));
  EXPECT(count > 2 && count <= 8 && corners[1].way == GK_WAY_WALK), NEAR(corners[count - 1].at.x, 8);
  FAILS(gk_simulation_path(simulation, 99, from, to, corners, 8, &count), GK_NO_SUCH_ENTITY, "99");
  FAILS(gk_simulation_add_route_area(simulation, low, high, 0.5f, NULL), GK_BAD_VALUE, "times");
  OK(gk_simulation_nearest_place(simulation, 0, (GkVec3){3.5f, 0, 0}, 3, &place)), EXPECT(place.found && place.at.x < 3);
  OK(gk_simulation_random_place(simulation, 0, from, 2, 1, &place)), EXPECT(place.found && fabsf(place.at.z) <= 2);

  OK(gk_simulation_add_route_link(simulation, (GkVec3){2, 0, 0}, (GkVec3){6, 0, 0}, 1, &link));
  OK(gk_mind_settings_default(&settings, sizeof settings));
  settings.goal = GK_GOAL_GO_TO;
  FAILS(gk_simulation_set_mind(simulation, 0, &settings), GK_BAD_VALUE, "points");
  settings.points = &to, settings.point_count = 1;
  OK(gk_simulation_set_mind(simulation, 0, &settings));
  OK(gk_simulation_ground_changed(simulation, low, high)), OK(gk_simulation_survey(simulation));
  run(simulation, 90);
  OK(gk_simulation_mind(simulation, 0, corners, 8, &mind));
  EXPECT(mind.activity == GK_ACTIVITY_TRAVELLING && mind.corner_count > 1 && corners[0].way == GK_WAY_LINK);
  OK(gk_simulation_teleport(simulation, 0, (GkVec3){6, 0, 0}, 0));
  run(simulation, 90);
  OK(gk_simulation_mind(simulation, 0, NULL, 0, &mind)), EXPECT(mind.activity == GK_ACTIVITY_ARRIVED);
  OK(gk_simulation_set_mind(simulation, 0, NULL));
  FAILS(gk_simulation_mind(simulation, 0, NULL, 0, &mind), GK_NO_SUCH_ENTITY, "");
  OK(gk_simulation_destroy(simulation));
}

static void a_hinged_door(void) {
  GkSimulation simulation = on_a_meadow();
  GkBodySettings leaf;
  GkJointSettings hinge;
  uint32_t joint;
  float degrees;
  OK(gk_body_settings_default(&leaf, sizeof leaf)), OK(gk_joint_settings_default(&hinge, sizeof hinge));
  leaf.half = (GkVec3){0.6f, 1, 0.05f}, leaf.at = (GkVec3){0, 1.1f, -1.5f}, leaf.mass = 20;
  FAILS(gk_simulation_add_joint(simulation, &hinge, &joint), GK_NO_SUCH_ENTITY, "");
  OK(gk_simulation_add_body(simulation, &leaf, &hinge.body));
  hinge.kind = GK_JOINT_HINGE, hinge.at = (GkVec3){-0.6f, 1.1f, -1.5f}, hinge.limited = true, hinge.high = 100;
  OK(gk_simulation_add_joint(simulation, &hinge, &joint));
  OK(gk_simulation_intent(simulation, GK_PLAYER, (GkIntent){.forward = 1})), run(simulation, 120);
  OK(gk_simulation_joint_position(simulation, joint, &degrees));
  EXPECT(degrees > 60 && degrees < 101 && feet_of(simulation, GK_PLAYER).z < -4);
  OK(gk_simulation_set_motor(simulation, joint, 90, 500, &(float){30})), run(simulation, 90);
  OK(gk_simulation_joint_position(simulation, joint, &degrees)), EXPECT(fabs(degrees - 30) < 1);
  FAILS(gk_simulation_joint_position(simulation, GK_PLAYER, &degrees), GK_NO_SUCH_ENTITY, "");
  OK(gk_simulation_destroy(simulation));
}

static bool refuse_solid(void *user, uint32_t id, const GkContact *contact) {
  return id == GK_PLAYER && contact->solid.index == *(uint32_t *)user;
}

static void moves_senses_and_gravity_in_a_simulation(void) {
  GkVec3 block[8];
  for (int corner = 0; corner < 8; corner++) block[corner] = (GkVec3){corner & 1 ? 2 : -2, corner & 2 ? 1.5f : 0, corner & 4 ? 0 : -2};
  GkSimulation simulation = on_a_meadow();
  GkCharacterSettings settings;
  GkMoverSettings belt;
  GkDrive drive;
  GkCharacterState state;
  GkContact contact;
  GkSenses senses;
  uint32_t wall;
  OK(gk_drive_default(&drive, sizeof drive));
  OK(gk_simulation_settings(simulation, GK_PLAYER, &settings, sizeof settings)), NEAR(settings.speed, 5);
  settings.dash_speed = 10;
  OK(gk_simulation_tune(simulation, GK_PLAYER, &settings));
  OK(gk_simulation_intent(simulation, GK_PLAYER, (GkIntent){.dash = true}));
  EXPECT(happen(simulation, GK_EVENT_MOVE_BEGAN, 3) == 1);
  OK(gk_simulation_character(simulation, GK_PLAYER, &state)), EXPECT(state.moves == GK_MOVE_DASH);
  EXPECT(happen(simulation, GK_EVENT_MOVE_ENDED, 60) == 1 && feet_of(simulation, GK_PLAYER).z < -1.9);

  OK(gk_simulation_teleport(simulation, GK_PLAYER, (GkVec3){0}, 0)), run(simulation, 3);
  OK(gk_simulation_add_solid(simulation, block, 8, NULL, 0, (GkPose){{9, 0, 9}, {.w = 1}}, &wall));
  OK(gk_simulation_place_solid(simulation, wall, (GkPose){{0, 0, -1}, {.w = 1}}));
  OK(gk_simulation_keep_contacts(simulation, GK_PLAYER, true));
  drive.has_velocity = true, drive.displacement.z = -2;
  OK(gk_simulation_drive(simulation, GK_PLAYER, &drive)), run(simulation, 1);
  OK(gk_simulation_character(simulation, GK_PLAYER, &state)), EXPECT(state.contacts == 2);
  OK(gk_simulation_contact(simulation, GK_PLAYER, 0, &contact, sizeof contact));
  EXPECT(contact.solid.index == wall), NEAR(contact.point.z, -1), NEAR(contact.normal.z, 1);
  FAILS(gk_simulation_contact(simulation, GK_PLAYER, 2, &contact, sizeof contact), GK_BAD_VALUE, "2 contacts");
  OK(gk_simulation_sense(simulation, GK_PLAYER, 2, &senses, sizeof senses));
  NEAR(senses.wall_distance, 0), NEAR(senses.ledge_height, 1.5), NEAR(senses.ground_distance, 0);
  OK(gk_simulation_lock_on(simulation, GK_PLAYER_CAMERA, wall));
  OK(gk_simulation_lock_on(simulation, GK_PLAYER_CAMERA, GK_NO_ID));
  OK(gk_simulation_refuse_contacts(simulation, refuse_solid, &wall));
  drive.displacement.z = -4;
  OK(gk_simulation_drive(simulation, GK_PLAYER, &drive)), run(simulation, 1);
  NEAR(feet_of(simulation, GK_PLAYER).z, -4.7);

  OK(gk_mover_settings_default(&belt, sizeof belt));
  belt.motion = GK_MOTION_STILL, belt.at.z = 9, belt.conveyor.x = 1;
  OK(gk_simulation_add_mover(simulation, &belt, block, 8, NULL, 0, NULL));
  OK(gk_simulation_teleport(simulation, GK_PLAYER, (GkVec3){0, 1.5f, 8}, 0)), run(simulation, 60);
  EXPECT(feet_of(simulation, GK_PLAYER).x > 0.8);

  OK(gk_simulation_set_gravity(simulation, GK_GRAVITY_TOWARDS, (GkVec3){0, 900, 8})), run(simulation, 90);
  OK(gk_simulation_character(simulation, GK_PLAYER, &state)), NEAR(state.up.y, -1);
  OK(gk_simulation_set_own_gravity(simulation, GK_PLAYER, GK_GRAVITY_ALONG, (GkVec3){0, -1, 0})), run(simulation, 90);
  OK(gk_simulation_character(simulation, GK_PLAYER, &state)), NEAR(state.up.y, 1);
  FAILS(gk_simulation_set_gravity(simulation, GK_GRAVITY_ALONG, (GkVec3){0}), GK_BAD_VALUE, "");
  settings.jump_cut = 2;
  FAILS(gk_simulation_tune(simulation, GK_PLAYER, &settings), GK_BAD_VALUE, "`jump_cut`");
  OK(gk_simulation_destroy(simulation));
}

// All beyond x = 5 is solid.
static void sweep_cliff(void *user, const GkSweep *sweep, GkHit *hit) {
  float reach = sweep->shape == GK_SHAPE_BOX ? sweep->half.x : sweep->radius + fabsf(sweep->axis.x);
  *(int *)user += sweep->shape == GK_SHAPE_TILTED;
  float gap = 5 - sweep->from.x - reach;
  hit->normal.x = -1;
  if (gap <= 0) hit->result = GK_SWEEP_INSIDE, hit->depth = -gap;
  else if (gap <= sweep->motion.x) hit->result = GK_SWEEP_HIT, hit->fraction = gap / sweep->motion.x;
}

static void a_character_sprints_along_our_own_cliff(void) {
  GkWorld world;
  GkCharacterSettings settings;
  GkCharacter character;
  GkCharacterState state, later;
  GkContact contact;
  GkSenses senses;
  GkDrive drive;
  int tilted = 0;
  bool reached = false;
  OK(gk_world_default(&world, sizeof world));
  OK(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  world.user = &tilted, world.sweep = sweep_cliff, settings.sprint_speed = 9;
  OK(gk_character_create(&settings, (GkVec3){3, 0, 0}, &character));
  OK(gk_character_settings(character, &settings, sizeof settings)), OK(gk_character_tune(character, &settings));
  OK(gk_character_set_up(character, (GkVec3){-1, 0, 0}, &world, &reached)), EXPECT(reached);
  const GkIntent sprint = {.forward = 1, .sprint = true};
  for (int tick = 0; tick < 90; tick++) OK(gk_character_move(character, sprint, &world, DT, NULL));
  OK(gk_character_state(character, &state)), NEAR(state.feet.x, 5), NEAR(state.target.velocity.z, -9);
  NEAR(state.up.x, -1), NEAR(state.facing.z, -1);
  EXPECT(tilted > 0 && state.moves == GK_MOVE_SPRINT && state.contacts == 1);
  OK(gk_character_contact(character, 0, &contact, sizeof contact)), NEAR(contact.normal.x, -1);
  OK(gk_character_sense(character, &world, 1, &senses, sizeof senses)), NEAR(senses.ground_distance, 0);
  EXPECT(senses.wall_distance < 0 && senses.ledge_height < 0);
  OK(gk_drive_default(&drive, sizeof drive));
  drive.has_velocity = true, drive.displacement.y = 1.2f;
  OK(gk_character_drive(character, &drive)), OK(gk_character_move(character, IDLE, &world, DT, NULL));
  OK(gk_character_state(character, &later)), NEAR(later.feet.y - state.feet.y, 1.2), NEAR(later.feet.z, state.feet.z);

  GkCameraSettings lens;
  GkCamera camera;
  GkShot shot;
  OK(gk_camera_settings_default(&lens, sizeof lens)), OK(gk_camera_create(&lens, &camera));
  OK(gk_character_look(character, 0, -90)), OK(gk_character_state(character, &state));
  FAILS(gk_camera_frame(camera, (GkQuat){0}, NULL), GK_BAD_VALUE, "`orientation`");
  OK(gk_camera_frame(camera, state.orientation, NULL)), OK(gk_camera_update(camera, &state.target, &world, DT, &shot));
  NEAR(shot.pose.position.x, state.target.eye.x - 4);
  OK(gk_camera_destroy(camera)), OK(gk_character_destroy(character));
}

static void an_outline(void) {
  const GkVec2 letter_l[] = {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
  GkOutlineSettings settings;
  GkOutline outline;
  GkPieces pieces;
  OK(gk_outline_settings_default(&settings, sizeof settings));
  FAILS(gk_outline_create(&settings, letter_l, &(size_t){2}, 1, &outline), GK_BAD_VALUE, "");
  OK(gk_outline_create(&settings, letter_l, &(size_t){6}, 1, &outline));
  OK(gk_outline_pieces(outline, &pieces));
  double area = 0;
  const GkVec2 *at = pieces.points;
  for (size_t piece = 0; piece < pieces.count; at += pieces.sizes[piece++]) {
    for (size_t i = 0, j = pieces.sizes[piece] - 1; i < pieces.sizes[piece]; j = i++) {
      area += (at[j].x * at[i].y - at[i].x * at[j].y) / 2;
    }
  }
  EXPECT(pieces.count == 2), NEAR(area, 3), NEAR(pieces.position.x, 5.0 / 6);
  OK(gk_outline_destroy(outline));
}

// Serves until a viewer has joined, and its character, the first new entity, has walked two metres.
static void host_a_viewer(void) {
  const char scene[] = "(spawns: [(at: (0, 1, 0)), (at: (5, 1, 0))], solids: [(shape: Box(90, 1, 90))])";
  GkSimulation simulation;
  GkCharacterState guest = {0};
  OK(gk_simulation_from_scene(scene, sizeof scene - 1, &simulation));
  OK(gk_simulation_serve(simulation, "socket"));
  for (int tick = 0; tick < 6000 && guest.feet.z > -2; tick++) {
    run(simulation, 1);
    gk_simulation_character(simulation, 2, &guest);
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  }
  EXPECT(guest.feet.z <= -2);
  OK(gk_simulation_serve(simulation, NULL));
  FAILS(gk_simulation_character(simulation, 2, &guest), GK_NO_SUCH_ENTITY, "");
  OK(gk_simulation_destroy(simulation));
}

static void a_figure_plays_a_clip_and_stands_on_a_kerb(void) {
  static const char scene[] = "(solids: [(shape: Box(40, 1, 40), at: (0, -1, 0)), (shape: Box(2, 0.2, 2), at: (6, 0, 0))],"
                              "spawns: [()])";
  GkSimulation simulation;
  GkPlay play;
  GkAnimation animation;
  GkPlaying playing;
  GkVec3 way;
  OK(gk_simulation_from_scene(scene, sizeof scene - 1, &simulation));
  OK(gk_play_default(&play, sizeof play));
  FAILS(gk_simulation_play_clip(simulation, 0, &play), GK_NULL, "clip");
  play.clip = "Wave", play.from = "spine", play.speed = 2;
  OK(gk_simulation_play_clip(simulation, 0, &play));
  OK(gk_simulation_intent(simulation, 0, (GkIntent){.forward = 1}));
  run(simulation, 30);
  OK(gk_simulation_animation(simulation, 0, &animation, sizeof animation));
  EXPECT(animation.movement == GK_MOVEMENT_RUN && animation.distance > 2 && animation.clips == 1);
  NEAR(animation.velocity.z, -5);
  OK(gk_simulation_playing(simulation, 0, 0, &playing, sizeof playing));
  EXPECT(strcmp(playing.clip, "Wave") == 0 && strcmp(playing.from, "spine") == 0 && playing.weight == 1);
  NEAR(playing.time, 1);
  OK(gk_simulation_root_motion(simulation, 0, &way));
  EXPECT(way.z == 0);
  OK(gk_simulation_stop_playing(simulation, 0, NULL));
  run(simulation, 12);
  FAILS(gk_simulation_playing(simulation, 0, 0, &playing, sizeof playing), GK_BAD_VALUE, "0 clips");

  GkFeet feet;
  GkStance stance;
  GkPose root;
  GkLeg animated[2], legs[2];
  for (int side = 0; side < 2; side++) {
    float x = side ? 5.1f : 4.9f;
    animated[side] = (GkLeg){
        .hip = {x, 1, 0}, .knee = {x, 0.65f, -0.1f}, .ankle = {x, 0.3f, 0}, .heel = {x, 0.2f, 0.05f}, .toe = {x, 0.2f, -0.15f}};
  }
  OK(gk_feet_create(&feet));
  OK(gk_stance_default(&stance, sizeof stance));
  stance.root.position = (GkVec3){5, 0.2f, 0};
  memcpy(legs, animated, sizeof legs);
  OK(gk_feet_place_in(feet, legs, 2, &stance, simulation, DT, &root));
  EXPECT(legs[0].planted && legs[1].planted && legs[1].turns[0].x > 0.1);
  NEAR(legs[0].toe.y, 0), NEAR(legs[1].toe.y, 0.2), NEAR(root.position.y, 0);

  Belt belt = {0};
  GkWorld world;
  OK(gk_world_default(&world, sizeof world));
  world.user = &belt, world.sweep = sweep_belt;
  memcpy(legs, animated, sizeof legs);
  OK(gk_feet_place(feet, legs, 2, &stance, &world, DT, &root));
  NEAR(legs[1].toe.y, 0);
  FAILS(gk_feet_place(feet, legs, 9, &stance, &world, DT, &root), GK_BAD_VALUE, "at most 8");
  stance.reach = -1;
  FAILS(gk_feet_place(feet, legs, 2, &stance, &world, DT, &root), GK_BAD_VALUE, "reach");
  OK(gk_feet_destroy(feet));
  OK(gk_simulation_destroy(simulation));
}

int main(int argc, char **argv) {
  EXPECT(*gk_last_error() == 0 && strchr(gk_version(), '.') && gk_abi_version() == GK_ABI_VERSION);
  if (argc > 1 && strcmp(argv[1], "serve") == 0) {
    host_a_viewer();
  } else {
    character_and_camera_on_our_own_world();
  filming();
    a_simulation_on_our_own_mesh();
    points_triangles_and_materials();
    saves_and_sockets();
    rules_movers_triggers_and_bodies();
    chunks_the_origin_and_our_own_ground();
    a_system_asks_our_ground_on_our_thread();
    a_game_of_our_own_is_recorded_and_replayed();
    a_recording_outlives_rollbacks_and_loads();
    a_save_outlives_a_patch();
    peers_and_a_predicted_character();
    a_predicted_character_falls_as_the_servers_does();
    our_own_ice_belt_and_turntable();
    a_hinged_door();
    a_body_is_thrown_through_a_trigger();
    paths_and_a_mind();
    moves_senses_and_gravity_in_a_simulation();
    a_character_sprints_along_our_own_cliff();
    an_outline();
    a_figure_plays_a_clip_and_stands_on_a_kerb();
  }
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
