// Plays the course: player (simulation | client) SCRIPT SCENE. A client's character hears only of teleports and gravity.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gardariki.h"

static void check(GkStatus status) {
  if (status != GK_OK) fprintf(stderr, "%s\n", gk_last_error()), exit(EXIT_FAILURE);
}

static void print(const GkCharacterState *state, bool crushed) {
  uint32_t bits[6];
  memcpy(bits, &state->feet, sizeof(GkVec3)), memcpy(bits + 3, &state->target.velocity, sizeof(GkVec3));
  printf("seen");
  for (int i = 0; i < 6; i++) printf(" %" PRIx32, bits[i]);
  printf(" %d\n", crushed);
}

static bool has_crushed(GkSimulation simulation) {
  const GkEvent *events;
  size_t count;
  check(gk_simulation_events(simulation, &events, &count));
  while (count && events[count - 1].kind != GK_EVENT_CRUSHED) count--;
  return count > 0;
}

int main(int argc, char **argv) {
  FILE *script = argc == 4 ? fopen(argv[2], "r") : NULL;
  if (!script) return EXIT_FAILURE;
  GkSimulation server, client;
  GkCharacterSettings settings;
  GkCharacter own;
  uint32_t id, movers[8], mover_count = 0;
  check(gk_simulation_open(argv[3], NULL, &server)), check(gk_simulation_open(argv[3], NULL, &client));
  check(gk_character_settings_default(&settings, sizeof settings, GK_PRESET_MODERN));
  check(gk_simulation_add_character(server, &settings, (GkVec3){0}, &id));
  check(gk_character_create(&settings, (GkVec3){0}, &own));

  for (char word[8]; fscanf(script, "%7s", word) == 1;) {
    float n[10] = {0};
    for (int i = 0; i < 10 && getc(script) == ' ' && fscanf(script, "%f", &n[i]) == 1; i++) continue;
    const GkVec3 first = {n[0], n[1], n[2]}, down = {-n[0], -n[1], -n[2]};
    if (strcmp(word, "mover") == 0 && mover_count < 8) {
      GkVec3 box[8];
      for (int i = 0; i < 8; i++) box[i] = (GkVec3){i & 1 ? n[0] : -n[0], i & 2 ? n[1] : -n[1], i & 4 ? n[2] : -n[2]};
      const GkPose pose = {{n[3], n[4], n[5]}, {.w = 1}};
      check(gk_simulation_add_solid(server, box, 8, NULL, 0, pose, &movers[mover_count++]));
    } else if (strcmp(word, "place") == 0) {
      char packed[GK_PACKED_CHARACTER_BYTES];
      size_t length;
      check(gk_simulation_teleport(server, id, first, 0));
      check(gk_simulation_pack_character(server, id, packed, sizeof packed, &length));
      check(gk_character_unpack(own, packed, length));
    } else if (strcmp(word, "up") == 0) {
      check(gk_simulation_set_own_gravity(server, id, GK_GRAVITY_ALONG, down));
      check(gk_character_set_own_gravity(own, GK_GRAVITY_ALONG, down));
    } else if (strcmp(word, "move") == 0) {
      check(gk_simulation_move_solid(server, movers[(int)n[9]], (GkPose){first, {n[3], n[4], n[5], n[6]}}));
    } else if (strcmp(word, "tick") == 0) {
      const GkIntent intent = {.forward = n[0], .jump = n[1] != 0};
      GkCharacterState state;
      GkMoved moved;
      check(gk_simulation_look(server, id, n[2], 0)), check(gk_simulation_intent(server, id, intent));
      check(gk_simulation_step(server));
      if (strcmp(argv[1], "client") == 0) {
        check(gk_character_look(own, n[2], 0)), check(gk_character_move_in(own, intent, client, 1.0f / 60, &moved));
        check(gk_character_state(own, &state)), print(&state, moved.crushed.kind != GK_SOLID_NONE);
      } else {
        check(gk_simulation_character(server, id, &state)), print(&state, has_crushed(server));
      }
    }
  }
}
