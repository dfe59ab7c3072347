// A simulation from plain C: the player runs up a flight of stairs, and the run is rolled back and made again.
//
//     core/capi/install target/c
//     export PKG_CONFIG_PATH=$PWD/target/c/lib/pkgconfig
//     cc core/examples/c/walk.c $(pkg-config --cflags --libs gardariki) -Wl,-rpath,$PWD/target/c/lib -o walk

#include <stdio.h>
#include <stdlib.h>

#include "gardariki.h"

static const char scene[] = "(spawns: [(at: (0, 0, 4))], solids: ["
                            "(shape: Box(40, 1, 40), at: (0, -1, 0)), (shape: Stairs(size: (3, 2, 4), steps: 8))])";

static void check(GkStatus status) {
  if (status != GK_OK) {
    fprintf(stderr, "error: %s\n", gk_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  GkSimulation simulation;
  GkCheckpoint start;
  if (gk_abi_version() != GK_ABI_VERSION) {
    fprintf(stderr, "error: gardariki.h is from another release than the library\n");
    return EXIT_FAILURE;
  }
  check(gk_simulation_from_scene(scene, sizeof scene - 1, &simulation));
  check(gk_simulation_intent(simulation, GK_PLAYER, (GkIntent){.forward = 1}));
  check(gk_simulation_checkpoint(simulation, &start));

  for (int run = 1; run <= 2; run++) {
    GkCharacterState player;
    float stepped = 0;
    check(gk_simulation_restore(simulation, start));
    do {
      const GkEvent *events;
      size_t count;
      check(gk_simulation_step(simulation));
      check(gk_simulation_events(simulation, &events, &count));
      for (size_t i = 0; i < count; i++) {
        if (events[i].kind == GK_EVENT_STEPPED) stepped += events[i].amount;
      }
      check(gk_simulation_character(simulation, GK_PLAYER, &player));
    } while (player.feet.z > -1.9f);
    printf("run %d: %.1f m up, %.3f m of it by steps\n", run, player.feet.y, stepped);
  }
  check(gk_checkpoint_destroy(start));
  check(gk_simulation_destroy(simulation));
}
