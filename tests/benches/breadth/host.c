// The features through C, as in host.rs.

#include <gardariki.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST 1000
#define EACH for (size_t who = 0; who < count; who++)
#define IS(name) (strcmp(feature, name) == 0)
#define GK(call) ((gk_##call) == GK_OK ? (void)0 : (fprintf(stderr, "%s\n", gk_last_error()), exit(1)))

static const char *feature;
static char scene[1 << 23];
static GkVec3 ways[MOST][2];
static size_t count, length, start_tally;
static GkSimulation sim;
static uint32_t crowd[MOST], others[MOST];
static GkFeet feet[MOST];

static size_t read_file(const char *folder, const char *name, void *to, size_t room) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "rb");
  size_t size = file ? fread(to, 1, room, file) : 0;
  if (!file || fgetc(file) != EOF || fclose(file)) exit(1);
  return size;
}

static GkVec3 plus(GkVec3 at, float x, float y, float z) { return (GkVec3){at.x + x, at.y + y, at.z + z}; }
static GkPose pose_at(GkVec3 at) { return (GkPose){at, {0, 0, 0, 1}}; }

static void add_crowd(void) {
  GkCharacterSettings settings;
  GK(character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  EACH GK(simulation_add_character(sim, &settings, ways[who][0], &crowd[who]));
}

static size_t tick(size_t round, bool steered) {
  for (size_t who = 0; steered && who < count; who++) {
    GK(simulation_look(sim, crowd[who], (float)((who * 37 + round * 2) % 360), 0));
    GK(simulation_intent(sim, crowd[who], (GkIntent){.forward = 1}));
  }
  GK(simulation_step(sim));
  size_t tally = 0;
  GkCharacterState state;
  EACH GK(simulation_character(sim, crowd[who], &state)), tally += (size_t)state.feet.x;
  return tally;
}

static bool meets(GkSweep sweep) {
  GkHit hit;
  sweep.layers = GK_LAYER_SOLID | GK_LAYER_BODY;
  GK(simulation_sweep(sim, &sweep, &hit));
  return hit.result != GK_SWEEP_CLEAR;
}

// Gives how many rounds there are.
static size_t prepare(void) {
  if (IS("loading")) return 3;
  GK(simulation_from_scene(scene, length, &sim));
  if (IS("characters") || IS("cameras") || IS("triggers") || IS("minds") || IS("checkpoints") || IS("saves")) add_crowd();
  if (IS("checkpoints") || IS("saves")) start_tally = tick(0, true);
  EACH {
    if (IS("cameras")) {
      GkCameraSettings camera;
      GK(camera_settings_default(&camera, sizeof camera));
      GK(simulation_add_local_camera(sim, &camera, crowd[who], &others[who]));
    } else if (IS("triggers")) {
      GkTriggerSettings trigger;
      GK(trigger_settings_default(&trigger, sizeof trigger));
      trigger.at = ways[who][0], trigger.extent = (GkVec3){2, 2, 2};
      GK(simulation_add_trigger(sim, &trigger, &others[who]));
    } else if (IS("minds")) {
      GkMindSettings mind;
      GK(mind_settings_default(&mind, sizeof mind));
      GkVec3 points[] = {ways[who][1], ways[who][0]};
      mind.goal = GK_GOAL_PATROL, mind.points = points, mind.point_count = 2;
      GK(simulation_set_mind(sim, crowd[who], &mind));
    } else if (IS("bodies")) {
      GkBodySettings body;
      GK(body_settings_default(&body, sizeof body));
      body.shape = GK_SHAPE_BOX, body.half = (GkVec3){0.25f, 0.25f, 0.25f}, body.at = plus(ways[who][0], 0, 1, 0);
      GK(simulation_add_body(sim, &body, &others[who]));
    } else if (IS("feet")) {
      GK(feet_create(&feet[who]));
    }
  }
  if (IS("paths") || IS("saves")) return 7;
  if (IS("spawning") || IS("solids")) return 15;
  return IS("bodies") || IS("feet") || IS("checkpoints") ? 60 : IS("minds") ? 300 : 120;
}

static size_t play(size_t round) {
  size_t tally = 0, more;
  if (IS("loading")) {
    GK(simulation_from_scene(scene, length, &sim));
    tally = meets((GkSweep){.from = ways[0][0], .motion = {0, -1, 0}});
    GK(simulation_destroy(sim));
  } else if (IS("characters") || IS("minds")) {
    tally = tick(round, IS("characters"));
  } else if (IS("cameras")) {
    GkShot shot;
    tally = tick(round, true) + count;
    EACH GK(simulation_shot(sim, others[who], &shot));
  } else if (IS("triggers")) {
    const GkEvent *events;
    tally = tick(round, true);
    GK(simulation_events(sim, &events, &more)), tally += more;
  } else if (IS("spawning")) {
    add_crowd();
    tally = tick(round, true);
    EACH GK(simulation_remove(sim, crowd[who]));
  } else if (IS("solids")) {
    GkVec3 corners[8];
    for (int at = 0; at < 8; at++) corners[at] = (GkVec3){(at & 1) - 0.5f, at >> 1 & 1, (at >> 2) - 0.5f};
    EACH GK(simulation_add_solid(sim, corners, 8, NULL, 0, pose_at(ways[who][0]), &others[who]));
    GK(simulation_step(sim));
    EACH GK(simulation_remove(sim, others[who])), tally++;
  } else if (IS("bodies")) {
    GkPose pose;
    GK(simulation_step(sim));
    EACH GK(simulation_pose(sim, others[who], &pose)), tally += (size_t)pose.position.x;
  } else if (IS("rays") || IS("sweeps")) {
    GkSweep sweep = IS("rays") ? (GkSweep){0} : (GkSweep){.shape = GK_SHAPE_CAPSULE, .half = {0.25f, 0.75f, 0.25f}};
    float part = IS("rays") ? 1 : 0.1f;
    EACH {
      GkVec3 from = ways[who][0], way = plus(ways[who][1], -from.x, -from.y, -from.z);
      sweep.from = plus(from, 0, 1, 0), sweep.motion = (GkVec3){way.x * part, way.y * part, way.z * part};
      tally += meets(sweep);
    }
  } else if (IS("paths")) {
    GkCorner corners[64];
    EACH GK(simulation_path(sim, GK_NO_ID, ways[who][0], ways[who][1], corners, 64, &more)), tally += more;
  } else if (IS("feet")) {
    GkStance stance;
    GK(stance_default(&stance, sizeof stance));
    EACH {
      GkLeg legs[2];
      GkPose root = stance.root = pose_at(ways[who][0]);
      for (int leg = 0; leg < 2; leg++) {
        GkVec3 at = plus(root.position, leg ? 0.125f : -0.125f, 0, 0);
        legs[leg] = (GkLeg){.hip = plus(at, 0, 0.875f, 0), .knee = plus(at, 0, 0.5f, -0.125f), .ankle = plus(at, 0, 0.125f, 0),
                            .heel = plus(at, 0, 0, 0.0625f), .toe = plus(at, 0, 0, -0.125f)};
      }
      GK(feet_place_in(feet[who], legs, 2, &stance, sim, 1.0f / 60, &root));
      tally += legs[0].planted + legs[1].planted;
    }
  } else if (IS("checkpoints")) {
    GkCheckpoint checkpoint;
    GK(simulation_checkpoint(sim, &checkpoint)), GK(simulation_restore(sim, checkpoint));
    GK(checkpoint_destroy(checkpoint));
  } else {
    const void *bytes;
    GK(simulation_save(sim, &bytes, &more));
    void *copy = memcpy(malloc(more), bytes, more);
    GK(simulation_load(sim, copy, more, 0));
    free(copy);
  }
  return tally + start_tally;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static int order(const void *one, const void *other) {
  return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(int words, char **word) {
  if (words != 3) return 1;
  feature = word[2];
  length = read_file(word[1], "scene.ron", scene, sizeof scene);
  count = read_file(word[1], "ways", ways, sizeof ways) / sizeof *ways;
  size_t rounds = prepare(), tally = 0;
  double micros[300];
  for (size_t round = 0; round < rounds; round++) {
    double start = now();
    tally += play(round);
    micros[round] = now() - start;
  }
  qsort(micros, rounds, sizeof *micros, order);
  printf("%f %zu\n", micros[rounds / 2] / (double)count / (IS("loading") ? 2 : 1), tally);
}
