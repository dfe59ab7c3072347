// Gardariki: characters, cameras and whole simulations, for any engine. MIT OR Apache-2.0.
//
// Metres, seconds and degrees. Space is right-handed with +Y up. Yaw 0 faces -Z and positive yaw turns left; positive
// pitch looks up.
//
// - A function that returns a GkStatus other than GK_OK has written no result, and gk_last_error() says why.
// - A handle is a number that is never used twice. Zero is null. A null or destroyed one is an error, never a crash.
// - A pointer is read only during the call. It must not be null unless that is allowed, or its count is zero.
// - A later release may add fields at the end of a struct, so compile against the header of the library that you run
//   with: gk_abi_version() must be GK_ABI_VERSION.
// - Fill a struct that begins with its size by its _default function, then change it; where a function fills one for
//   you, pass sizeof it. Start any other from zero.
// - Any thread may call. A call on an object that another call is using fails with GK_BUSY.
// - Lists of constants may grow. Pass over values that you do not know.

#ifndef GARDARIKI_H
#define GARDARIKI_H

// Made from the library's source by: cbindgen core/capi --output core/capi/include/gardariki.h

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Nothing holds it up.
#define GK_GROUND_AIR 0

// It stands on walkable ground.
#define GK_GROUND_GROUND 1

// It slides on ground too steep to stand on.
#define GK_GROUND_STEEP 2

// It swims.
#define GK_GROUND_SWIMMING 3

// It is on a ladder.
#define GK_GROUND_LADDER 4

// When fired it goes `travel` metres at `speed`, waits for `wait` and comes back: a door or a lift.
#define GK_MOTION_SLIDE 0

// It runs round its `stops` at `speed`, and waits at each for `wait`.
#define GK_MOTION_PATH 1

// It goes `travel` metres to each side, once in a `period`.
#define GK_MOTION_BOB 2

// It turns about `axis` at `speed` degrees a second.
#define GK_MOTION_SPIN 3

// It swings about `axis` by `angle` degrees to each side, once in a `period`.
#define GK_MOTION_SWING 4

// When fired it turns about `axis` by `angle` degrees at `speed`, waits for `wait` and turns back: a hinged door.
#define GK_MOTION_TURN 5

// It stays where it is: a conveyor, or a one-way floor.
#define GK_MOTION_STILL 6

// Only being fired starts it.
#define GK_STARTS_WHEN_FIRED 0

// So does a character within `reach` metres.
#define GK_STARTS_WHEN_NEAR 1

// So does one that touches it.
#define GK_STARTS_WHEN_TOUCHED 2

// So does one that stands on it.
#define GK_STARTS_WHEN_RIDDEN 3

// It only fires its target, and makes events.
#define GK_EFFECT_NONE 0

// It sets the character's velocity to `vector`.
#define GK_EFFECT_PUSH 1

// It throws the character in an arc whose top is at `vector`.
#define GK_EFFECT_THROW 2

// It puts the character's feet at `vector`, with a yaw of `amount` degrees.
#define GK_EFFECT_TELEPORT 3

// It takes `amount` of health.
#define GK_EFFECT_HURT 4

// It changes which way everything falls, to `gravity` and `vector`.
#define GK_EFFECT_GRAVITY 5

// It changes that for the character alone.
#define GK_EFFECT_OWN_GRAVITY 6

// An id that names nothing.
#define GK_NO_ID 4294967295

// It came down at `amount` metres a second.
#define GK_EVENT_LANDED 1

// It stepped up `amount` metres, or down if negative.
#define GK_EVENT_STEPPED 2

// It jumped.
#define GK_EVENT_JUMPED 3

// It ran into the wall `other`, which has `normal`, at `amount` metres a second.
#define GK_EVENT_HIT_WALL 4

// Its feet entered the liquids `layers`.
#define GK_EVENT_ENTERED_LIQUID 5

// Its feet left the liquids `layers`.
#define GK_EVENT_LEFT_LIQUID 6

// It entered the trigger `other`.
#define GK_EVENT_ENTERED_TRIGGER 7

// It left the trigger `other`.
#define GK_EVENT_LEFT_TRIGGER 8

// It is pinned by `other`.
#define GK_EVENT_CRUSHED 9

// A teleporter moved it.
#define GK_EVENT_TELEPORTED 10

// It died or fell out of the level, and starts again.
#define GK_EVENT_RESPAWNED 11

// Its mind has brought it where it was going.
#define GK_EVENT_ARRIVED 12

// Its mind has caught sight of `other`.
#define GK_EVENT_SAW 13

// Its mind has found no way to where it is going.
#define GK_EVENT_NO_ROUTE 28

// Its mind has come to your link `other`, and waits to be taken to the end of that.
#define GK_EVENT_AT_LINK 29

// A rigid body met `other` at `point`, and was pushed along `normal` by `amount` newton seconds.
#define GK_EVENT_CONTACT_BEGAN 14

// A rigid body no longer touches `other`.
#define GK_EVENT_CONTACT_ENDED 15

// A rigid body fell out of the level, and was removed.
#define GK_EVENT_FELL_OUT 16

// Its health ran out, under rules without respawning.
#define GK_EVENT_DIED 17

// It fell out of the level, under rules without respawning.
#define GK_EVENT_FELL 18

// A system, a viewer or a replay has made `point` the origin. `id` is GK_NO_ID.
#define GK_EVENT_ORIGIN_MOVED 19

// It began the move whose GK_MOVE_ bit is in `layers`.
#define GK_EVENT_MOVE_BEGAN 20

// It ended one that is not momentary.
#define GK_EVENT_MOVE_ENDED 21

// It is further from the origin than the `amount` of metres within which this tick rate works.
#define GK_EVENT_OUT_OF_RANGE 22

// A load, a restore to a tick outside it or its size has ended the recording. gk_simulation_recording still gives it.
// `id` is GK_NO_ID. It is among the events at once, and among those of the next tick.
#define GK_EVENT_RECORDING_ENDED 23

// A rigid body entered the trigger `other`, whatever layers that lists.
#define GK_EVENT_BODY_ENTERED_TRIGGER 24

// A rigid body left the trigger `other`.
#define GK_EVENT_BODY_LEFT_TRIGGER 25

// It picked up the rigid body `other`.
#define GK_EVENT_PICKED_UP 26

// It dropped or threw the rigid body `other`, or lost hold of it.
#define GK_EVENT_RELEASED 27

// The mover `id` has come to the stop `amount` of its path. One that slides or turns rests at 0, and is out at 1.
#define GK_EVENT_MOVER_ARRIVED 30

// Standing.
#define GK_MOVEMENT_IDLE 0

// Shuffling round on the spot, to catch up with the aim.
#define GK_MOVEMENT_TURN 1

// Moving at under 3 m/s.
#define GK_MOVEMENT_WALK 2

// Moving faster.
#define GK_MOVEMENT_RUN 3

// Moving backwards.
#define GK_MOVEMENT_BACK 4

// Crouched and still.
#define GK_MOVEMENT_CROUCH_IDLE 5

// Crouched and moving.
#define GK_MOVEMENT_CROUCH_WALK 6

// Jumping, falling or flying.
#define GK_MOVEMENT_JUMP 7

// The same, begun backwards.
#define GK_MOVEMENT_JUMP_BACK 8

// Just down from a jump.
#define GK_MOVEMENT_LAND 9

// Just down from a backward one.
#define GK_MOVEMENT_LAND_BACK 10

// Swimming.
#define GK_MOVEMENT_SWIM 11

// On a ladder.
#define GK_MOVEMENT_CLIMB 12

// Sprinting.
#define GK_MOVEMENT_SPRINT 13

// Dashing.
#define GK_MOVEMENT_DASH 14

// Turning over, after a jump in the air.
#define GK_MOVEMENT_FLIP 15

// Sliding down a wall.
#define GK_MOVEMENT_WALL_SLIDE 16

// Climbing onto a ledge.
#define GK_MOVEMENT_MANTLE 17

// The most solids in a GkHiding.
#define GK_MOST_HIDING 16

// After the commands, and before anything moves.
#define GK_PHASE_START 0

// After the cameras: for acting on the tick's events.
#define GK_PHASE_END 1

// After movers, rigid bodies and minds, and before characters move.
#define GK_PHASE_BEFORE_CHARACTERS 2

// After characters have moved, and before their events, triggers and harm.
#define GK_PHASE_AFTER_CHARACTERS 3

// Nothing.
#define GK_SOLID_NONE 0

// A map's brush, or a scene's solid.
#define GK_SOLID_BRUSH 1

// A curve or a mesh of the level.
#define GK_SOLID_CURVE 2

// An entity, by its id.
#define GK_SOLID_ENTITY 3

// Something of yours, by the number that your callback gave.
#define GK_SOLID_HOST 4

// Walls, floors and movers. Layers are bits: a solid is on some, and a sweep names those that it meets.
#define GK_LAYER_SOLID (1 << 0)

// Invisible walls that stop characters, but not cameras.
#define GK_LAYER_PLAYER_CLIP (1 << 1)

// Harmless liquid.
#define GK_LAYER_WATER (1 << 2)

// Liquid that hurts.
#define GK_LAYER_SLIME (1 << 3)

// Liquid that hurts a lot.
#define GK_LAYER_LAVA (1 << 4)

// Characters.
#define GK_LAYER_CHARACTER (1 << 6)

// Rigid bodies.
#define GK_LAYER_BODY (1 << 7)

// Floors that hold a character from above, and let it pass from every other side.
#define GK_LAYER_ONE_WAY (1 << 9)

// This bit and the 15 above it are yours.
#define GK_LAYER_USER (1 << 16)

// A face that gives no grip.
#define GK_SURFACE_SLICK (1 << 1)

// A face that can be climbed.
#define GK_SURFACE_LADDER (1 << 3)

// Things fall along a vector. How fast is a character's or a body's own setting.
#define GK_GRAVITY_ALONG 0

// They fall towards a point.
#define GK_GRAVITY_TOWARDS 1

// For a character: it falls as everything else does.
#define GK_GRAVITY_SHARED 2

// The body cannot move.
#define GK_JOINT_FIXED 0

// It turns every way about a point.
#define GK_JOINT_BALL 1

// It turns about an axis, in degrees, anticlockwise seen from its tip.
#define GK_JOINT_HINGE 2

// It slides along an axis, in metres.
#define GK_JOINT_SLIDER 3

// It runs at `sprint_speed`.
#define GK_MOVE_SPRINT (1 << 0)

// Jump was let go while it rose. Momentary.
#define GK_MOVE_SHORT_JUMP (1 << 1)

// It jumps off nothing. Momentary.
#define GK_MOVE_AIR_JUMP (1 << 2)

// It dashes.
#define GK_MOVE_DASH (1 << 3)

// A wall slows its fall.
#define GK_MOVE_WALL_SLIDE (1 << 4)

// It jumps off a wall. Momentary.
#define GK_MOVE_WALL_JUMP (1 << 5)

// It falls at `max_fall_speed`.
#define GK_MOVE_FALL_LIMIT (1 << 6)

// It is held back from a drop.
#define GK_MOVE_LEDGE_STOP (1 << 7)

// It climbs onto a ledge.
#define GK_MOVE_MANTLE (1 << 8)

// Its facing turns towards its movement.
#define GK_MOVE_TURN (1 << 9)

// It turns with its floor.
#define GK_MOVE_FLOOR_TURN (1 << 10)

// It drops through a one-way floor. Momentary.
#define GK_MOVE_DROP (1 << 11)

// Room that is enough for any packed character, in this release and in every later one.
#define GK_PACKED_CHARACTER_BYTES 1024

// On foot, over slopes and steps and through doors.
#define GK_WAY_WALK 0

// Crouched.
#define GK_WAY_CROUCH 1

// Through water.
#define GK_WAY_SWIM 2

// Off an edge, or down through a one-way floor.
#define GK_WAY_DROP 3

// Onto a ledge or over a gap.
#define GK_WAY_JUMP 4

// Up a ladder, out of water, or by a mantle.
#define GK_WAY_CLIMB 5

// By a jump pad.
#define GK_WAY_PAD 6

// By a teleporter.
#define GK_WAY_TELEPORT 7

// On a lift or a moving platform.
#define GK_WAY_RIDE 8

// By a link of your own.
#define GK_WAY_LINK 9

// It stands where it is.
#define GK_GOAL_STAY 0

// It goes to the first of `points`, and stays there.
#define GK_GOAL_GO_TO 1

// It visits `points` in turn, for ever.
#define GK_GOAL_PATROL 2

// It goes to one place after another, all over the level.
#define GK_GOAL_ROAM 3

// It keeps near the character `followed`, seen or not.
#define GK_GOAL_FOLLOW 4

// It has nowhere to go.
#define GK_ACTIVITY_IDLE 0

// It is on its way, or is planning that.
#define GK_ACTIVITY_TRAVELLING 1

// It is where it wanted to be, or as near as others have left room for.
#define GK_ACTIVITY_ARRIVED 2

// It knows no way there.
#define GK_ACTIVITY_NO_ROUTE 3

// It has made no headway, and is stepping aside to try again.
#define GK_ACTIVITY_STUCK 4

// It runs after someone.
#define GK_ACTIVITY_CHASING 5

// It runs from someone.
#define GK_ACTIVITY_FLEEING 6

// Vouches that your own program wrote the save, so that rigid bodies too go on bit for bit. Their solver's private
// state is then used, which cannot be vetted: a forged one can crash the process. Without this flag any bytes are safe.
#define GK_LOAD_TRUSTED (1 << 0)

// The scene has something new.
#define GK_CHANGE_ADDED 1

// It no longer has something.
#define GK_CHANGE_REMOVED 2

// It describes something otherwise.
#define GK_CHANGE_CHANGED 3

// A capsule of human size that starts and stops briskly.
#define GK_PRESET_MODERN 0

// Quake III's box and movement.
#define GK_PRESET_QUAKE 1

// On a boom that turns with the target's gaze.
#define GK_RIG_FOLLOW 0

// In the target's eye.
#define GK_RIG_FIRST_PERSON 1

// The id of the player, whom a simulation starts with unless its rules say otherwise.
#define GK_PLAYER 0

// The id of its first camera.
#define GK_PLAYER_CAMERA 1

// Rises with each release that changes a struct or a function's arguments.
#define GK_ABI_VERSION 3

// A box along the world's axes. With no size it is a point, and its sweep is a ray.
#define GK_SHAPE_BOX 0

// An upright capsule. Its radius is `half.x`, and `half.y` reaches its top.
#define GK_SHAPE_CAPSULE 1

// A capsule at any angle, by its `radius` and `axis`. A callback gets one only for a character with another up.
#define GK_SHAPE_TILTED 2

// The shape arrived.
#define GK_SWEEP_CLEAR 0

// It was stopped. Set `fraction` and `normal`.
#define GK_SWEEP_HIT 1

// It started inside a solid. Set `depth` and `normal`.
#define GK_SWEEP_INSIDE 2

// The triangle of a surface that is no mesh.
#define GK_NO_TRIANGLE 4294967295

// How a call went.
enum GkStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  GK_OK = 0,
  // A pointer or a handle is null.
  GK_NULL = 1,
  // A handle has been destroyed, or was never one of its kind.
  GK_STALE_HANDLE = 2,
  // An id names no entity, or one of another kind.
  GK_NO_SUCH_ENTITY = 3,
  // A value makes no sense.
  GK_BAD_VALUE = 4,
  // A scene, map or save cannot be read or used.
  GK_BAD_FILE = 5,
  // The system refused to write a file or to open a socket.
  GK_SYSTEM_ERROR = 6,
  // Another call is using the object: on another thread, or the one that called your callback.
  GK_BUSY = 7,
  // The library has a bug. The object that the call was for can now only be destroyed.
  GK_INTERNAL_ERROR = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum GkStatus GkStatus;
#else
typedef uint32_t GkStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A point or a vector.
typedef struct GkVec3 {
  float x;
  float y;
  float z;
} GkVec3;

// A rigid body, about its centre.
typedef struct GkBodySettings {
  // Set by gk_body_settings_default.
  size_t size;
  // What gk_simulation_find knows it by. May be null.
  const char *name;
  // Up to 256 points, whose convex hull is its shape. With none, `shape` and `half` are.
  const struct GkVec3 *points;
  // How many there are.
  size_t point_count;
  // GK_SHAPE_BOX or GK_SHAPE_CAPSULE. A capsule that is as wide as it is tall is a ball.
  uint32_t shape;
  // Metres from its centre to each side.
  struct GkVec3 half;
  // Where it is.
  struct GkVec3 at;
  // Degrees turned left.
  float yaw;
  // Degrees that its -Z side is tipped up.
  float pitch;
  // Degrees that its +X side is tipped up.
  float roll;
  // Metres a second at the start.
  struct GkVec3 velocity;
  // Degrees a second at the start, about its direction.
  struct GkVec3 spin;
  // Kilograms. Zero is its volume times `density`.
  float mass;
  // Kilograms a cubic metre.
  float density;
  // At 0 it slides on any slope.
  float friction;
  // The part of its speed that it keeps in a bounce, from 0 to 1.
  float bounce;
  // About the slope on which a round body stops rolling.
  float rolling_resistance;
  // Whether it is locked to the XY plane that it starts in.
  bool planar;
  // Whether it stops costing time once at rest.
  bool can_sleep;
  // Whether a mover stops all of it on the way, and not only its middle.
  bool continuous;
  // Whether it makes GK_EVENT_CONTACT_ events.
  bool report_contacts;
} GkBodySettings;

// A level, and the characters, cameras and solids in it.
typedef struct GkSimulation {
  // Zero is null.
  uint64_t key;
} GkSimulation;

// A perspective projection.
typedef struct GkLens {
  // The vertical field of view, in degrees.
  float fov;
  // Width over height.
  float aspect;
  // Metres to the near plane. A larger one keeps the camera further from walls.
  float near_plane;
  // Metres to the far plane.
  float far_plane;
} GkLens;

// What a camera is like.
typedef struct GkCameraSettings {
  // Set by gk_camera_settings_default.
  size_t size;
  // A GK_RIG_ constant.
  uint32_t rig;
  // The GK_LAYER_ bits that pull it in.
  uint32_t layers;
  // The layers that it looks past but never enters.
  uint32_t see_through;
  // Metres behind the target.
  float distance;
  // Metres to the right of the target's eye at which the boom starts.
  float shoulder;
  // Metres above the target's eye at which the boom starts.
  float height;
  // Seconds by which it trails a steady target, on a spring. Zero is no lag.
  float lag_seconds;
  // Seconds that it waits before it moves out again. With too little, a row of posts pumps it.
  float recovery_hold;
  // Seconds in which it then covers two thirds of the way.
  float recovery_seconds;
  // The projection that is kept clear of walls.
  struct GkLens lens;
  // Whether it eases round obstacles. If not, it is a plain spring arm.
  bool comfort;
  // Null, or every setting in RON as a scene has them, in place of the fields above:
  // `(rig: Orbit(distance: 6), framing: (screen: (-0.2, 0)))`.
  const char *ron;
} GkCameraSettings;

// A camera that is in no simulation.
typedef struct GkCamera {
  // Zero is null.
  uint64_t key;
} GkCamera;

// A unit quaternion.
typedef struct GkQuat {
  float x;
  float y;
  float z;
  float w;
} GkQuat;

// Names what a sweep met.
typedef struct GkSolid {
  // A GK_SOLID_ constant.
  uint32_t kind;
  // Which one of that kind.
  uint32_t index;
} GkSolid;

// What a camera follows. For a body of your own, set the first four fields and leave the rest zero.
typedef struct GkTarget {
  // The middle of the body.
  struct GkVec3 centre;
  // The point that the camera must see.
  struct GkVec3 eye;
  // Degrees.
  float yaw;
  // Degrees.
  float pitch;
  // Metres a second.
  struct GkVec3 velocity;
  // Metres from the feet to the eye. Changes in it are shown smoothly.
  float eye_height;
  // Metres to add to the eye's height so that stairs look like a ramp.
  float step_offset;
  // Its own solid, which never blocks the camera.
  struct GkSolid solid;
  // It has just jumped in place, so the camera cuts.
  bool teleported;
} GkTarget;

// A shape that moves in a straight line without turning.
typedef struct GkSweep {
  // A GK_SHAPE_ constant.
  uint32_t shape;
  // Metres from its centre to each side.
  struct GkVec3 half;
  // Where its centre starts.
  struct GkVec3 from;
  // How far it goes. With zero, the question is only whether it is inside something.
  struct GkVec3 motion;
  // It meets only solids on one of these GK_LAYER_ bits.
  uint32_t layers;
  // It never meets this one.
  struct GkSolid ignore;
  // Metres: the radius of a GK_SHAPE_TILTED. A callback gets it for an upright capsule too.
  float radius;
  // Likewise, the metres from its centre to the middle of one round end.
  struct GkVec3 axis;
  // Nor does it meet any of these. Null will do if there are none.
  const struct GkSolid *ignored;
  // How many those are.
  size_t ignored_count;
  // It meets characters as they were this many ticks ago: see gk_simulation_keep_history. A callback gets 0.
  float ticks_ago;
} GkSweep;

// What a sweep met. The fields from `surface` on are only for GK_SWEEP_HIT.
typedef struct GkHit {
  // A GK_SWEEP_ constant.
  uint32_t result;
  // The part of the motion that is free, from 0 to 1.
  float fraction;
  // Metres along `normal` that take it out of what it started in.
  float depth;
  // The surface's unit normal, which faces the shape.
  struct GkVec3 normal;
  // What it met.
  struct GkSolid solid;
  // That solid's GK_LAYER_ bits.
  uint32_t layers;
  // The face's GK_SURFACE_ bits.
  uint32_t surface;
  // Metres a second at which the solid moves there. A floor carries characters by it.
  struct GkVec3 velocity;
  // Where the surface is touched, if it `has_point`. Of a box that lies flat on it, this is one point of many.
  struct GkVec3 point;
  // Which triangle of a mesh it is, counting from zero as you gave them, or GK_NO_TRIANGLE.
  uint32_t triangle;
  // What it is made of: zero, a number for gk_simulation_material_name, or the one that your callback gave.
  uint32_t material;
  // What a character's friction and acceleration on it are multiplied by: 1, or about 0.1 for ice.
  float grip;
  // Metres a second at which the surface runs over its solid, as a conveyor's does.
  struct GkVec3 belt;
  // Radians a second at which the solid turns about this direction. With it, a turntable carries in a circle.
  struct GkVec3 spin;
  // The library's hits have one. Where your callback gives none, it is worked out from the shape.
  bool has_point;
} GkHit;

// Your geometry. Its callbacks run on the calling thread, and must return: no exceptions, and no longjmp.
typedef struct GkWorld {
  // Set by gk_world_default.
  size_t size;
  // Passed to the callbacks.
  void *user;
  // Required. `hit` arrives as GK_SWEEP_CLEAR, with the other fields set for a still solid: change what differs.
  // Give the first touch, from which the library backs off by 4 mm. Pass over surfaces that the shape moves along or
  // away from.
  void (*sweep)(void *user, const struct GkSweep *sweep, struct GkHit *hit);
  // Which of the layers `among` fill a point; characters ask about liquids. If null, `sweep` is asked instead.
  uint32_t (*contents)(void *user, struct GkVec3 point, uint32_t among);
} GkWorld;

// A place and an orientation.
typedef struct GkPose {
  // Metres.
  struct GkVec3 position;
  // {0, 0, 0, 1} is no turn.
  struct GkQuat rotation;
} GkPose;

// What a camera gives.
typedef struct GkShot {
  // Where to draw from. Unturned, it looks along -Z with +Y up.
  struct GkPose pose;
  // Draw with this: in a cramped place its near plane is closer than the settings'.
  struct GkLens lens;
  // What is in the way.
  struct GkSolid blocker;
  // How opaque to draw the target: 1, falling to 0 as the camera nears it.
  float fade;
  // Whether the near plane is known to touch no solid and to see the target.
  bool clear;
} GkShot;

// What a character is like. From `sprint_speed` on, a speed, a height or a normal of zero turns its move off.
typedef struct GkCharacterSettings {
  // Set by gk_character_settings_default.
  size_t size;
  // The GK_PRESET_ whose handling it has: how input becomes speed.
  uint32_t preset;
  // A GK_SHAPE_ constant.
  uint32_t hull;
  // The GK_LAYER_ bits that it is on.
  uint32_t layers;
  // The layers that stop it.
  uint32_t collides_with;
  // Metres across.
  float width;
  // Metres tall, standing.
  float height;
  // Metres tall, crouched.
  float crouch_height;
  // Metres from the feet to the eye, standing.
  float eye_height;
  // The same, crouched.
  float crouch_eye_height;
  // The highest rise, in metres, that is climbed without a jump.
  float step_height;
  // The steepest ground, in degrees, that can be stood on.
  float slope_limit;
  // Metres a second, running.
  float speed;
  // Metres a second, crouched.
  float crouch_speed;
  // Metres a second, swimming.
  float swim_speed;
  // Metres a second, on a ladder.
  float ladder_speed;
  // On the ground: how many times its speed it gains in a second. Low values feel like ice.
  float acceleration;
  // The same in the air. Zero gives no control there.
  float air_acceleration;
  // On the ground: how many times its speed it loses in a second.
  float friction;
  // Metres a second squared, downwards.
  float gravity;
  // Metres a second upwards at the start of a jump.
  float jump_speed;
  // Seconds after walking off an edge in which a jump still works.
  float coyote_time;
  // Seconds before landing in which a tap of jump is remembered.
  float jump_buffer;
  // Metres a second, flying.
  float fly_speed;
  // How many times its speed it gains in a second when swimming.
  float swim_acceleration;
  // Metres a second. Below this, friction brakes as hard as at it.
  float stop_speed;
  // How many times its speed it loses in a second for each of the three depths of liquid.
  float liquid_friction;
  // Metres a second at which an idle swimmer tries to sink. Negative floats.
  float sink_speed;
  // Metres a second upwards when climbing out of a liquid.
  float climb_out_speed;
  // Metres a second while sprint is held.
  float sprint_speed;
  // The part of its upward speed, up to 1, that a jump loses when the key is let go.
  float jump_cut;
  // How often it can jump again before it lands.
  uint32_t air_jumps;
  // Metres a second of a dash, which is level and ignores gravity.
  float dash_speed;
  // Seconds that a dash lasts.
  float dash_time;
  // Seconds after a dash before the next.
  float dash_cooldown;
  // How often it can dash in the air before it lands.
  uint32_t air_dashes;
  // Metres a second at which it falls, at most, while it pushes at a wall.
  float wall_slide_speed;
  // Metres a second at which a jump takes it away from a wall.
  float wall_jump_speed;
  // Metres a second at which it falls, at most.
  float max_fall_speed;
  // Metres above the feet of the highest ledge that it climbs while forward and jump are held.
  float mantle_height;
  // Metres a second at which it does so.
  float mantle_speed;
  // Degrees a second at which its facing turns towards its movement.
  float turn_speed;
  // Newtons with which it pushes a rigid body.
  float strength;
  // The level normal of a plane that it keeps to, such as {0, 0, 1} for a side view.
  struct GkVec3 plane_normal;
  // Whether it keeps from walking off a drop of more than a step.
  bool stops_at_ledges;
  // Whether it turns with the floor that it stands on.
  bool turns_with_floor;
} GkCharacterSettings;

// A character that is in no simulation.
typedef struct GkCharacter {
  // Zero is null.
  uint64_t key;
} GkCharacter;

// What a player's keys ask of a character.
typedef struct GkIntent {
  // From -1 (back) to 1.
  float forward;
  // From -1 (left) to 1.
  float right;
  // Jumps once a press, and swims upwards while held.
  bool jump;
  // Crouches while held, and swims downwards.
  bool crouch;
  // Runs at its `sprint_speed` while held.
  bool sprint;
  // Dashes once a press, if it has a `dash_speed`.
  bool dash;
} GkIntent;

// What happened to a character in one move.
typedef struct GkMoved {
  // Metres a second at which it came down, or zero if it did not.
  float landed;
  // Metres that it stepped up, or down if negative.
  float stepped;
  // The wall that it pressed on.
  struct GkSolid wall;
  // That wall's normal.
  struct GkVec3 wall_normal;
  // Metres a second at which it went into that wall.
  float impact;
  // The solid that squeezes it with no way out.
  struct GkSolid crushed;
  // Whether it jumped.
  bool jumped;
} GkMoved;

// How a character is now. Off the ground, the fields of its floor are zero, and its triangle is GK_NO_TRIANGLE.
typedef struct GkCharacterState {
  // Its centre, eye, gaze and velocity, ready for gk_camera_update.
  struct GkTarget target;
  // The middle of the underside of its hull.
  struct GkVec3 feet;
  // Metres from its centre to each side.
  struct GkVec3 half;
  // A GK_GROUND_ constant.
  uint32_t ground;
  // What it stands on.
  struct GkSolid floor;
  // The GK_LAYER_ bits of the liquids at its feet.
  uint32_t liquid;
  // Whether it is crouched.
  bool crouched;
  // Takes its own frame to the world. Its gaze is in that frame.
  struct GkQuat orientation;
  // The unit vector from its feet to its head.
  struct GkVec3 up;
  // The unit vector that its body faces.
  struct GkVec3 facing;
  // The GK_MOVE_ bits of the moves that it made in its last tick.
  uint32_t moves;
  // How many surfaces it touched in its last tick. In a simulation they are counted only on request.
  uint32_t contacts;
  // Where its floor is touched.
  struct GkVec3 floor_point;
  // Its floor's unit normal.
  struct GkVec3 floor_normal;
  // Metres a second at which its floor moves there.
  struct GkVec3 floor_velocity;
  // Which triangle of a mesh it stands on, as in a GkHit.
  uint32_t floor_triangle;
  // Its floor's material, as in a GkHit. Footsteps go by it.
  uint32_t floor_material;
  // Its floor's GK_SURFACE_ bits.
  uint32_t floor_surface;
  // Its floor's grip, as in a GkHit.
  float floor_grip;
} GkCharacterState;

// A solid that moves by a rule.
typedef struct GkMoverSettings {
  // Set by gk_mover_settings_default.
  size_t size;
  // What triggers call it. May be null.
  const char *name;
  // The name that a sliding one fires at its far end. May be null.
  const char *target;
  // The corners of a path, in metres from `at`.
  const struct GkVec3 *stops;
  // How many there are.
  size_t stop_count;
  // Where its origin rests.
  struct GkVec3 at;
  // A GK_MOTION_ constant, which says what the next seven fields mean.
  uint32_t motion;
  // Metres.
  struct GkVec3 travel;
  // A direction.
  struct GkVec3 axis;
  // Metres or degrees a second.
  float speed;
  // Seconds. Negative, a sliding one stays at its far end.
  float wait;
  // Seconds.
  float period;
  // The part of a period by which it lags.
  float phase;
  // Degrees.
  float angle;
  // A GK_STARTS_ constant, for a sliding one.
  uint32_t starts;
  // Metres.
  float reach;
  // Health that a pinned character loses in a second.
  float damage;
  // Metres a second at which its surface carries whoever stands on it.
  struct GkVec3 conveyor;
  // Whether it holds a character only from above.
  bool one_way;
  // Whether a sliding one keeps pressing on a pinned character instead of turning back.
  bool crushes;
} GkMoverSettings;

// A volume that notices characters, or a relay.
typedef struct GkTriggerSettings {
  // Set by gk_trigger_settings_default.
  size_t size;
  // What others call it. May be null.
  const char *name;
  // The name that it fires. May be null.
  const char *target;
  // The middle of its volume's base.
  struct GkVec3 at;
  // Its volume's width, height and depth. With all zero it has none, and goes off only when fired.
  struct GkVec3 extent;
  // A GK_EFFECT_ constant, which says what the next three fields mean.
  uint32_t effect;
  // A velocity or a place.
  struct GkVec3 vector;
  // Degrees or health.
  float amount;
  // A GK_GRAVITY_ constant.
  uint32_t gravity;
  // Seconds before its target is fired.
  float delay;
  // Seconds before it can go off again. Negative, it goes off only once.
  float wait;
  // Whether it starts switched off.
  bool off;
  // Whether firing it switches it on or off.
  bool toggles;
} GkTriggerSettings;

// Where a figure stands, and how.
typedef struct GkStance {
  // Set by gk_stance_default.
  size_t size;
  // Its origin, on the flat floor that its animation was made for. Its +Y is up, and it faces its -Z.
  struct GkPose root;
  // Whether it is on the ground. If not, the legs ease back to their animation.
  bool grounded;
  // Metres above and below the root within which ground is looked for.
  float reach;
  // Metres above the animation's floor within which a sole counts as down.
  float contact_height;
  // Metres by which the hips sink as well, for a crouch that has no animation.
  float crouch;
  // The layers that can be stood on.
  uint32_t layers;
} GkStance;

// What one figure's feet remember from picture to picture.
typedef struct GkFeet {
  // Zero is null.
  uint64_t key;
} GkFeet;

// A leg in the world. It goes in as it is animated, and comes out placed.
typedef struct GkLeg {
  // The joint at the top of the thigh.
  struct GkVec3 hip;
  // The joint at the top of the shin.
  struct GkVec3 knee;
  // The joint at the top of the foot.
  struct GkVec3 ankle;
  // The rear end of the underside of the foot.
  struct GkVec3 heel;
  // Its front end.
  struct GkVec3 toe;
  // Comes out: what the animated rotations in the world of the thigh, shin and foot are multiplied by, from the left.
  struct GkQuat turns[3];
  // Comes out: whether the foot is held on the ground.
  bool planted;
} GkLeg;

// What a figure is doing, to drive your own animation from. It is saved and rolled back.
typedef struct GkAnimation {
  // Set for you.
  size_t size;
  // A GK_MOVEMENT_ constant.
  uint32_t movement;
  // For how long it has done that.
  float seconds;
  // What it did before, to blend from.
  uint32_t previous;
  // For how long it did.
  float previous_seconds;
  // Degrees: the yaw that its legs face.
  float legs_yaw;
  // How far a person would be through a pair of steps, from 0 to 1.
  float stride;
  // Metres a second over its floor, as it faces: +X is to its right, +Y up, and -Z ahead.
  struct GkVec3 velocity;
  // Metres that it has gone along the ground. It starts again at 1,024.
  float distance;
  // How many clips it plays.
  size_t clips;
} GkAnimation;

// A clip to play.
typedef struct GkPlay {
  // Set by gk_play_default.
  size_t size;
  // Its name.
  const char *clip;
  // The bone from which it moves the figure, or null for the whole body.
  const char *from;
  // What its own rate is multiplied by.
  float speed;
  // Whether it repeats.
  bool looped;
  // How long it lasts. If negative, until it is stopped, or, if it does not repeat and the scene has its model,
  // until its end.
  float seconds;
  // Seconds over which it fades in, and out.
  float fade;
} GkPlay;

// A clip that is being played.
typedef struct GkPlaying {
  // Set for you.
  size_t size;
  // Its name.
  char clip[257];
  // Its bone's, or empty for the whole body.
  char from[257];
  // Whether it repeats.
  bool looped;
  // How much it shows, from 0 to 1.
  float weight;
  // Seconds into the clip. It goes on growing past the clip's end.
  double time;
} GkPlaying;

// Where something looks.
typedef struct GkGaze {
  // Degrees to the left.
  float yaw;
  // Degrees up.
  float pitch;
} GkGaze;

// The solids that hide a camera's target, from the target outwards.
typedef struct GkHiding {
  // How many there are.
  size_t count;
  // The first `count` are set.
  struct GkSolid solids[GK_MOST_HIDING];
} GkHiding;

// Something that a camera keeps in its picture, or may lock on to.
typedef struct GkSubject {
  // Its middle.
  struct GkVec3 at;
  // In a group: the metres round that which must be seen.
  float radius;
  // In a group: how strongly it draws the middle of the picture.
  float weight;
  // For a lock-on: its own solid, which does not hide it.
  struct GkSolid solid;
} GkSubject;

// Buttons and axes that mean nothing to the library, for your systems to read.
typedef struct GkInput {
  // Set by gk_input_default.
  size_t size;
  // A bit for each button that is held.
  uint64_t buttons;
  // When it is read in a system: the buttons that have gone down in this tick.
  uint64_t pressed;
  // Any finite numbers.
  float axes[8];
} GkInput;

// A joint. Its position counts from how the two stand when it is added.
typedef struct GkJointSettings {
  // Set by gk_joint_settings_default.
  size_t size;
  // A GK_JOINT_ constant.
  uint32_t kind;
  // The rigid body that it holds.
  uint32_t body;
  // The body, mover or added solid that it holds it to, or GK_NO_ID for the world.
  uint32_t to;
  // Where it is, in the world.
  struct GkVec3 at;
  // The direction of a hinge's pin or a slider's rail.
  struct GkVec3 axis;
  // The least degrees or metres, if it is `limited`.
  float low;
  // The most.
  float high;
  // Whether those two hold.
  bool limited;
  // Whether the two that it joins still collide.
  bool collide;
} GkJointSettings;

// How you move a character for one tick. It still slides, steps, keeps to the ground and stays out of solids.
typedef struct GkDrive {
  // Set by gk_drive_default.
  size_t size;
  // Metres a second, if it `has_velocity`. While this and `displacement` are level, it falls and jumps as usual.
  struct GkVec3 velocity;
  // Metres to go as well. With a velocity of zero, that is root motion.
  struct GkVec3 displacement;
  // Metres a second that its own steering runs at. Negative, its setting.
  float speed;
  // What its friction and acceleration on the ground are multiplied by: about 0.1 for ice.
  float grip;
  // Whether `velocity` takes the place of its steering.
  bool has_velocity;
  // Whether it neither falls nor jumps.
  bool weightless;
} GkDrive;

// What the pieces must be like.
typedef struct GkOutlineSettings {
  // Set by gk_outline_settings_default.
  size_t size;
  // Metres that simplifying may move the outline. Below the stroke's jitter, pieces multiply.
  double tolerance;
  // The least interior angle, in degrees, up to 30.
  double min_angle;
  // Metres under which your physics engine welds two vertices.
  double weld_distance;
  // Metres off its neighbours' chord under which it drops a corner.
  double corner_height;
  // The most vertices in a piece, from 3 to 64.
  uint32_t max_vertices;
  // Whether neighbours merge while they stay convex. Without it every piece is a triangle.
  bool merge;
} GkOutlineSettings;

// A point in a plane, in metres.
typedef struct GkVec2 {
  float x;
  float y;
} GkVec2;

// An outline that has been cut into convex pieces.
typedef struct GkOutline {
  // Zero is null.
  uint64_t key;
} GkOutline;

// The pieces of one body. Its arrays last until gk_outline_destroy.
typedef struct GkPieces {
  // The corners of one piece after another, counter-clockwise and relative to `position`.
  const struct GkVec2 *points;
  // How many corners each piece has.
  const size_t *sizes;
  // How many pieces there are.
  size_t count;
  // The centre of mass.
  struct GkVec2 position;
  // Square metres that the pieces cover.
  double area;
  // Square metres of the outline that were given up.
  double lost_area;
} GkPieces;

// A point at which a path turns, or changes its way of travelling.
typedef struct GkCorner {
  // Where the feet are.
  struct GkVec3 at;
  // A GK_WAY_ constant: how it is reached from the corner before.
  uint32_t way;
} GkCorner;

// A place on the routes, if there is one.
typedef struct GkPlace {
  // Whether there is.
  bool found;
  // Where the feet are.
  struct GkVec3 at;
} GkPlace;

// What a mind is told to do.
typedef struct GkMindSettings {
  // Set by gk_mind_settings_default.
  size_t size;
  // A GK_GOAL_ constant.
  uint32_t goal;
  // Whom it follows.
  uint32_t followed;
  // Where it goes.
  const struct GkVec3 *points;
  // How many `points` there are.
  size_t point_count;
  // The characters of whom it chases the nearest that it sees.
  const uint32_t *watched;
  // How many `watched` there are.
  size_t watched_count;
  // Whether it flees instead. It must then watch only one.
  bool flees;
  // The part of its top speed at which it pursues its goal, from 0.05 to 1.
  float pace;
  // Seconds that it waits at each place that it roams or patrols to.
  float wait;
  // Metres from a followed or chased character at which it stops.
  float distance;
  // Metres that it can see.
  float sight;
  // Degrees across the cone that it sees in.
  float fov;
  // Seconds for which a reaction outlasts the sight of its cause.
  float memory;
  // Varies its choices.
  uint64_t seed;
} GkMindSettings;

// How a mind is now.
typedef struct GkMindState {
  // A GK_ACTIVITY_ constant.
  uint32_t activity;
  // The character that it sees or remembers seeing, or GK_NO_ID.
  uint32_t noticed;
  // Where it is bound for.
  struct GkPlace destination;
  // How many corners of its way it has ahead, up to 20.
  size_t corner_count;
} GkMindState;

// What a simulation does of its own accord.
typedef struct GkRules {
  // Set by gk_rules_default.
  size_t size;
  // Varies the picks among spawn points and triggers' destinations, and the scene's bots.
  uint64_t seed;
  // What a character starts with.
  float health;
  // Health lost in a second with the feet in lava: twice that at the waist, and three times at the eyes.
  float lava;
  // The same for slime.
  float slime;
  // Health lost in a second by one who is stuck in a solid for good.
  float suffocation;
  // Metres below all the ground at which something has fallen out. Negative, it never has.
  float fall_depth;
  // Metres a second squared, for rigid bodies. Negative, the gravity of the level's usual character.
  float body_gravity;
  // Whether anything takes health away.
  bool harm;
  // Whether one who dies or falls out starts again. Otherwise there is only GK_EVENT_DIED or GK_EVENT_FELL.
  bool respawn;
  // Whether a simulation starts with the scene's player.
  bool player;
  // Whether it starts with the scene's cameras, or the usual one.
  bool cameras;
} GkRules;

// A simulation's whole state at one moment, for rollback.
typedef struct GkCheckpoint {
  // Zero is null.
  uint64_t key;
} GkCheckpoint;

// A place where a character meets a surface.
typedef struct GkContact {
  // Set for you.
  size_t size;
  // Where.
  struct GkVec3 point;
  // The surface's unit normal, which faces the character.
  struct GkVec3 normal;
  // Metres a second at which the surface moves there.
  struct GkVec3 velocity;
  // Which solid it is.
  struct GkSolid solid;
  // The number of its material. Zero is none.
  uint32_t material;
  // Its GK_SURFACE_ bits.
  uint32_t surface;
} GkContact;

// What is round a character. Where nothing is found, the metres are negative and the rest is zero.
typedef struct GkSenses {
  // Set for you.
  size_t size;
  // Metres that it would fall before it met something.
  float ground_distance;
  // Metres to the nearest wall, on any side.
  float wall_distance;
  // That wall's normal.
  struct GkVec3 wall_normal;
  // Which solid it is.
  struct GkSolid wall;
  // Metres above the feet of the ledge that it faces, within arm's length.
  float ledge_height;
  // Metres of headroom on top.
  float ledge_room;
  // A place on top, just past the edge.
  struct GkVec3 ledge_top;
  // The displacement that puts it there, if it can go straight up and then across.
  struct GkVec3 ledge_way;
  // The direction of a drop that part of it stands over.
  struct GkVec3 edge;
} GkSenses;

// Something that happened in a tick. Fields that its kind does not mention are zero.
typedef struct GkEvent {
  // A GK_EVENT_ constant.
  uint32_t kind;
  // The character, rigid body or mover that it happened to.
  uint32_t id;
  // What else took part.
  struct GkSolid other;
  // GK_LAYER_ bits, or a GK_MOVE_ bit.
  uint32_t layers;
  // How much.
  float amount;
  // Where.
  struct GkVec3 point;
  // A unit vector.
  struct GkVec3 normal;
} GkEvent;

// A piece of the world. Make it on any thread; saves and replays hold only its name and a hash of its shape.
typedef struct GkChunk {
  // Zero is null.
  uint64_t key;
} GkChunk;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Fills `settings`, which has `size` bytes, for a wooden crate of 1 m.
GkStatus gk_body_settings_default(struct GkBodySettings *settings, size_t size);

// Adds a rigid body.
GkStatus gk_simulation_add_body(struct GkSimulation simulation, const struct GkBodySettings *settings, uint32_t *id);

// Strikes a rigid body with an impulse in newton seconds, at a point of the world or, if that is null, its centre of mass.
GkStatus gk_simulation_strike(struct GkSimulation simulation,
                              uint32_t id,
                              struct GkVec3 impulse,
                              const struct GkVec3 *at);

// Makes a camera, which takes its place at its first update.
GkStatus gk_camera_create(const struct GkCameraSettings *settings, struct GkCamera *camera);

// Frees a camera.
GkStatus gk_camera_destroy(struct GkCamera camera);

// Gives it other settings, blending to them over `seconds`. Zero is a cut.
GkStatus gk_camera_switch(struct GkCamera camera, const struct GkCameraSettings *settings, float seconds);

// Moves it and all that it remembers by some metres, for when you move your whole world so.
GkStatus gk_camera_shift(struct GkCamera camera, struct GkVec3 by);

// Says more of its target, from its next update on: the `orientation` of a GkCharacterState, and a second point to keep in the
// picture, or null.
GkStatus gk_camera_frame(struct GkCamera camera,
                         struct GkQuat orientation,
                         const struct GkVec3 *other);

// Moves it on by `dt` seconds, from 0 to 1, and clears it against your geometry.
GkStatus gk_camera_update(struct GkCamera camera,
                          const struct GkTarget *target,
                          const struct GkWorld *world,
                          float dt,
                          struct GkShot *shot);

// Makes a character at rest with its feet at a point.
GkStatus gk_character_create(const struct GkCharacterSettings *settings,
                             struct GkVec3 feet,
                             struct GkCharacter *character);

// Frees a character.
GkStatus gk_character_destroy(struct GkCharacter character);

// Sets where it looks, and so which way is forward.
GkStatus gk_character_look(struct GkCharacter character, float yaw, float pitch);

// Moves it through one tick of `dt` seconds, from 0 to 1. Move your platforms first. `moved` may be null.
//
// The world must not answer with the character's own body. If an answer makes no sense, the character stays as it was.
GkStatus gk_character_move(struct GkCharacter character,
                           struct GkIntent intent,
                           const struct GkWorld *world,
                           float dt,
                           struct GkMoved *moved);

// The same, through a simulation as of its last tick, which does not know of it: for a client's predicted character.
// Among still solids it moves as one of the simulation's own would, bit for bit.
GkStatus gk_character_move_in(struct GkCharacter character,
                              struct GkIntent intent,
                              struct GkSimulation simulation,
                              float dt,
                              struct GkMoved *moved);

// Puts it at rest with its feet at a point. If that is in a solid, its next move takes it out.
GkStatus gk_character_teleport(struct GkCharacter character, struct GkVec3 feet);

// Throws it: sets its velocity, and frees it from the ground for a moment.
GkStatus gk_character_launch(struct GkCharacter character, struct GkVec3 velocity);

// Moves it and all that it remembers by some metres, for when you move your whole world so.
GkStatus gk_character_shift(struct GkCharacter character, struct GkVec3 by);

// Gives it other settings. Its feet stay where they are.
GkStatus gk_character_tune(struct GkCharacter character, const struct GkCharacterSettings *settings);

// Fills `settings`, which has `size` bytes, with those that it has.
GkStatus gk_character_settings(struct GkCharacter character, struct GkCharacterSettings *settings, size_t size);

// Tells how it is now.
GkStatus gk_character_state(struct GkCharacter character, struct GkCharacterState *state);

// Fills `settings`, which has `size` bytes, for a door that rises 3 m when it is fired.
GkStatus gk_mover_settings_default(struct GkMoverSettings *settings, size_t size);

// Adds a mover, whose shape is given as to gk_simulation_add_solid. Its target must be there already.
GkStatus gk_simulation_add_mover(struct GkSimulation simulation,
                                 const struct GkMoverSettings *settings,
                                 const struct GkVec3 *vertices,
                                 size_t vertex_count,
                                 const uint32_t *indices,
                                 size_t index_count,
                                 uint32_t *id);

// Fills `settings`, which has `size` bytes, for a relay that does nothing.
GkStatus gk_trigger_settings_default(struct GkTriggerSettings *settings, size_t size);

// Adds a trigger. Its target must be there already.
GkStatus gk_simulation_add_trigger(struct GkSimulation simulation,
                                   const struct GkTriggerSettings *settings,
                                   uint32_t *id);

// Fires a mover or a trigger.
GkStatus gk_simulation_fire(struct GkSimulation simulation, uint32_t id);

// Sets what a character's keys ask for. It holds until it is replaced.
GkStatus gk_simulation_intent(struct GkSimulation simulation, uint32_t id, struct GkIntent intent);

// Sets where a character looks.
GkStatus gk_simulation_look(struct GkSimulation simulation, uint32_t id, float yaw, float pitch);

// Puts a character at rest with its feet at a point, or at the nearest place with room.
GkStatus gk_simulation_teleport(struct GkSimulation simulation, uint32_t id, struct GkVec3 feet, float yaw);

// Throws a character at a velocity, and frees it from the ground for a moment.
GkStatus gk_simulation_launch(struct GkSimulation simulation, uint32_t id, struct GkVec3 velocity);

// Gives a character other settings. Its feet stay where they are.
GkStatus gk_simulation_tune(struct GkSimulation simulation, uint32_t id, const struct GkCharacterSettings *settings);

// Fills `settings`, which has `size` bytes, with those that a character has.
GkStatus gk_simulation_settings(struct GkSimulation simulation,
                                uint32_t id,
                                struct GkCharacterSettings *settings,
                                size_t size);

// Gives a camera other settings, blending to them over `seconds`. Zero is a cut.
GkStatus gk_simulation_switch_camera(struct GkSimulation simulation,
                                     uint32_t id,
                                     const struct GkCameraSettings *settings,
                                     float seconds);

// Adds a character. Here and below, `id` gets the new entity's, and may be null.
GkStatus gk_simulation_add_character(struct GkSimulation simulation,
                                     const struct GkCharacterSettings *settings,
                                     struct GkVec3 feet,
                                     uint32_t *id);

// Adds a camera that follows `target`: a character, or anything with a pose.
GkStatus gk_simulation_add_camera(struct GkSimulation simulation,
                                  const struct GkCameraSettings *settings,
                                  uint32_t target,
                                  uint32_t *id);

// Adds a solid that can be moved, about the origin of `pose`: triangles of three indices each, or with no indices the
// convex hull of the vertices.
GkStatus gk_simulation_add_solid(struct GkSimulation simulation,
                                 const struct GkVec3 *vertices,
                                 size_t vertex_count,
                                 const uint32_t *indices,
                                 size_t index_count,
                                 struct GkPose pose,
                                 uint32_t *id);

// Moves an added solid over the next tick. It carries and pushes characters, and stays put if it would crush one.
GkStatus gk_simulation_move_solid(struct GkSimulation simulation, uint32_t id, struct GkPose pose);

// Puts an added solid or a rigid body somewhere at once, without carrying or pushing anyone.
GkStatus gk_simulation_place_solid(struct GkSimulation simulation, uint32_t id, struct GkPose pose);

// Makes a camera keep a second entity in its picture, or with GK_NO_ID lets go of that.
GkStatus gk_simulation_lock_on(struct GkSimulation simulation, uint32_t id, uint32_t other);

// Removes an entity, and the cameras that follow it.
GkStatus gk_simulation_remove(struct GkSimulation simulation, uint32_t id);

// Carries out any command of the Rust API, written in RON as a scene is: `TickRate(120)`, `AddBots(count: 8, seed: 1)`,
// `AddBody(shape: Sphere(0.5), at: (0, 4, 0))`, `Fire(id: 7)`. `id` gets GK_NO_ID if nothing was added.
GkStatus gk_simulation_command(struct GkSimulation simulation, const char *command, uint32_t *id);

// Gives the id of the first entity with this name, or GK_NO_ID.
GkStatus gk_simulation_find(struct GkSimulation simulation, const char *name, uint32_t *id);

// Tells how a character is now.
GkStatus gk_simulation_character(struct GkSimulation simulation, uint32_t id, struct GkCharacterState *state);

// Gives a camera's view as of the last tick.
GkStatus gk_simulation_shot(struct GkSimulation simulation, uint32_t id, struct GkShot *shot);

// Gives the pose of a mover, a rigid body, an added solid or a trigger.
GkStatus gk_simulation_pose(struct GkSimulation simulation, uint32_t id, struct GkPose *pose);

// Fills `stance`, which has `size` bytes, for a figure of a person's size that stands on the origin.
GkStatus gk_stance_default(struct GkStance *stance, size_t size);

// Makes the memory for one figure's feet.
GkStatus gk_feet_create(struct GkFeet *feet);

// Frees it.
GkStatus gk_feet_destroy(struct GkFeet feet);

// Stands up to 8 legs on the ground, after your animation has posed them and `dt` seconds after the last call. It
// lowers the hips, bends the legs, tilts each foot to its ground, and holds a planted foot still. Draw the body at
// `root`, in place of the stance's own.
GkStatus gk_feet_place(struct GkFeet feet,
                       struct GkLeg *legs,
                       size_t count,
                       const struct GkStance *stance,
                       const struct GkWorld *world,
                       float dt,
                       struct GkPose *root);

// The same on the ground of a simulation.
GkStatus gk_feet_place_in(struct GkFeet feet,
                          struct GkLeg *legs,
                          size_t count,
                          const struct GkStance *stance,
                          struct GkSimulation simulation,
                          float dt,
                          struct GkPose *root);

// Fills `animation`, which has `size` bytes, with a character's.
GkStatus gk_simulation_animation(struct GkSimulation simulation,
                                 uint32_t id,
                                 struct GkAnimation *animation,
                                 size_t size);

// Fills `play`, which has `size` bytes, for playing a clip once on the whole body.
GkStatus gk_play_default(struct GkPlay *play, size_t size);

// Plays a clip on a character's figure, in place of any that it plays from the same bone.
GkStatus gk_simulation_play_clip(struct GkSimulation simulation, uint32_t id, const struct GkPlay *play);

// Fades out the clip of a name that a figure plays, or with null, all of them.
GkStatus gk_simulation_stop_playing(struct GkSimulation simulation, uint32_t id, const char *clip);

// Fills `playing`, which has `size` bytes, with one of the clips that a figure plays. The oldest is first.
GkStatus gk_simulation_playing(struct GkSimulation simulation,
                               uint32_t id,
                               size_t index,
                               struct GkPlaying *playing,
                               size_t size);

// Gives the metres that the clip on a character's whole body would take it in the next tick, for a drive's
// displacement. They are zero unless it plays such a clip of one of the scene's glTF models.
GkStatus gk_simulation_root_motion(struct GkSimulation simulation, uint32_t id, struct GkVec3 *displacement);

// Gives the shot a `fraction` of the way from the last update but one to the last, cleared afresh for a picture whose
// width over its height is `aspect`. `look` is null, or the player's newest gaze, which then need not wait for a tick.
GkStatus gk_camera_shot_between(struct GkCamera camera,
                                const struct GkWorld *world,
                                float fraction,
                                const struct GkGaze *look,
                                float aspect,
                                struct GkShot *shot);

// The same for a camera of a simulation.
GkStatus gk_simulation_shot_between(struct GkSimulation simulation,
                                    uint32_t id,
                                    float fraction,
                                    const struct GkGaze *look,
                                    float aspect,
                                    struct GkShot *shot);

// Lists what hides its target, for you to fade.
GkStatus gk_camera_hiding(struct GkCamera camera, const struct GkWorld *world, struct GkHiding *hiding);

// The same for a camera of a simulation.
GkStatus gk_simulation_hiding(struct GkSimulation simulation, uint32_t id, struct GkHiding *hiding);

// Gives the solid of the subject that a player would lock on to: one that is near and in sight. It may be none.
GkStatus gk_camera_choose_lock(struct GkCamera camera,
                               const struct GkWorld *world,
                               const struct GkSubject *among,
                               size_t count,
                               struct GkSolid *chosen);

// The same among a simulation's characters and rigid bodies, for gk_simulation_lock_on. It may be GK_NO_ID.
GkStatus gk_simulation_choose_lock(struct GkSimulation simulation, uint32_t id, uint32_t *chosen);

// Keeps these in its picture, from its next update on. List its own target too. With none, it films that alone.
GkStatus gk_camera_group(struct GkCamera camera, const struct GkSubject *members, size_t count);

// Tells it something in RON: `Zoom(0.8)`, `Turn(yaw: 30, pitch: -10)`, `Shake(0.5)`, `Fly((0, 0, 1))` or `Zones([...])`.
GkStatus gk_camera_command(struct GkCamera camera,
                           const char *ron);

// Changes a player's `intent`, and their character's `gaze`, so that it goes where the stick points in the picture.
// Call it before each move.
GkStatus gk_camera_steer(struct GkCamera camera, struct GkIntent *intent, struct GkGaze *gaze);

// In place of gk_simulation_intent: steers the character that a camera follows to where `stick` points in its picture.
GkStatus gk_simulation_steer(struct GkSimulation simulation, uint32_t camera, struct GkIntent stick);

// Fills `input`, which has `size` bytes, with nothing pressed.
GkStatus gk_input_default(struct GkInput *input, size_t size);

// Sets an entity's input. It holds until it is replaced, and is recorded as an intent is.
GkStatus gk_simulation_set_input(struct GkSimulation simulation, uint32_t id, const struct GkInput *input);

// Fills `input`, which has `size` bytes, with an entity's.
GkStatus gk_simulation_input(struct GkSimulation simulation, uint32_t id, struct GkInput *input, size_t size);

// Keeps bytes of yours on an entity. They are saved, rolled back, hashed and replayed with it, so zero any padding.
GkStatus gk_simulation_set_data(struct GkSimulation simulation, uint32_t id, const void *bytes, size_t length);

// Copies as many of an entity's bytes as fit in `room`, and gives how many it has: none, until they are set.
GkStatus gk_simulation_data(struct GkSimulation simulation, uint32_t id, void *bytes, size_t room, size_t *length);

// Calls `system` in every tick, in a GK_PHASE_. Its `simulation` is a handle that lasts for that call; use no other.
//
// What it does is not recorded, since a replay calls it again. Keep its state in gk_simulation_set_data.
GkStatus gk_simulation_add_system(struct GkSimulation simulation,
                                  uint32_t phase,
                                  void (*system)(void *user, struct GkSimulation simulation),
                                  void *user);

// Has `handler` carry out each command of yours that is sent under `name`. It is called as a system is, and returns
// false to refuse, before it has changed anything. The bytes may come from a replay or a viewer, so check them.
GkStatus gk_simulation_add_handler(struct GkSimulation simulation,
                                   const char *name,
                                   bool (*handler)(void *user,
                                                   struct GkSimulation simulation,
                                                   const void *bytes,
                                                   size_t length),
                                   void *user);

// Carries out a command of yours, which is recorded as the library's are.
GkStatus gk_simulation_send(struct GkSimulation simulation, const char *name, const void *bytes, size_t length);

// Changes which way things fall. `kind` is a GK_GRAVITY_ constant.
GkStatus gk_simulation_set_gravity(struct GkSimulation simulation, uint32_t kind, struct GkVec3 vector);

// Gives a character a gravity of its own, and so its own up, until it respawns.
GkStatus gk_simulation_set_own_gravity(struct GkSimulation simulation,
                                       uint32_t id,
                                       uint32_t kind,
                                       struct GkVec3 vector);

// The same for a character that is in no simulation: it turns to its gravity before each move. With
// GK_GRAVITY_SHARED, as at first, it takes the simulation's in gk_character_move_in, and keeps its up on a GkWorld.
GkStatus gk_character_set_own_gravity(struct GkCharacter character, uint32_t kind, struct GkVec3 vector);

// Gives a capsule character its own gravity, against `up`, and turns it at once as far as there is room. `reached`,
// which may be null, says whether it got there. From then on your callback is also asked about GK_SHAPE_TILTED.
GkStatus gk_character_set_up(struct GkCharacter character,
                             struct GkVec3 up,
                             const struct GkWorld *world,
                             bool *reached);

// Fills `settings`, which has `size` bytes, for a fixed joint to the world, with an upright axis.
GkStatus gk_joint_settings_default(struct GkJointSettings *settings, size_t size);

// Adds a joint. gk_simulation_remove takes it away.
GkStatus gk_simulation_add_joint(struct GkSimulation simulation, const struct GkJointSettings *settings, uint32_t *id);

// Drives a hinge or a slider at `speed` degrees or metres a second, with at most `force` newton metres or newtons. It
// stays at `target`, or runs on if that is null. A speed of zero is a brake, and a force of zero is no motor.
GkStatus gk_simulation_set_motor(struct GkSimulation simulation,
                                 uint32_t id,
                                 float speed,
                                 float force,
                                 const float *target);

// Gives the degrees that a hinge has turned, from -180 to 180, or the metres that a slider has slid.
GkStatus gk_simulation_joint_position(struct GkSimulation simulation, uint32_t id, float *position);

// Starts a simulation from the bytes of a .glb, or of a .gltf or an .obj that needs no other file. `scale` is the
// metres in one of its units.
GkStatus gk_simulation_from_file(const void *bytes, size_t length, float scale, struct GkSimulation *simulation);

// Writes a material's name, and a zero after it, into `room` bytes: that of a file's material, a solid's, or a map's
// shader. It is empty if there is none.
GkStatus gk_simulation_material_name(struct GkSimulation simulation, uint32_t material, char *name, size_t room);

// Fills `drive`, which has `size` bytes, so that it leaves everything to the character.
GkStatus gk_drive_default(struct GkDrive *drive, size_t size);

// Drives a character in its next move.
GkStatus gk_character_drive(struct GkCharacter character, const struct GkDrive *drive);

// Drives a character in the next tick.
GkStatus gk_simulation_drive(struct GkSimulation simulation, uint32_t id, const struct GkDrive *drive);

// Adds a camera that is no part of the state: it changes neither the hash nor other entities' ids, and stays through
// restores and loads. Read it, switch it and remove it by its id.
GkStatus gk_simulation_add_local_camera(struct GkSimulation simulation,
                                        const struct GkCameraSettings *settings,
                                        uint32_t target,
                                        uint32_t *id);

// Drops all that the rigid bodies' solver remembers. When every peer does so at one tick, a newcomer that has loaded a
// save of that tick, without GK_LOAD_TRUSTED, goes on with the same bits.
GkStatus gk_simulation_rebuild_solver(struct GkSimulation simulation);

// Finds the first entity and field in which two simulations differ. `text` names both and the two values, or is null
// if there is none; it lasts until the next such call on `simulation`. `id` is GK_NO_ID unless it is in an entity.
GkStatus gk_simulation_difference(struct GkSimulation simulation,
                                  struct GkSimulation other,
                                  uint32_t *id,
                                  const char **text);

// Copies a character's whole state, without its settings, in a small form that every later release reads.
GkStatus gk_character_pack(struct GkCharacter character, void *bytes, size_t room, size_t *length);

// Takes on a packed state, and from there moves bit for bit as its original. Any bytes are safe.
GkStatus gk_character_unpack(struct GkCharacter character, const void *bytes, size_t length);

// gk_character_pack, for a character in a simulation.
GkStatus gk_simulation_pack_character(struct GkSimulation simulation,
                                      uint32_t id,
                                      void *bytes,
                                      size_t room,
                                      size_t *length);

// gk_character_unpack, for a character in a simulation.
GkStatus gk_simulation_unpack_character(struct GkSimulation simulation, uint32_t id, const void *bytes, size_t length);

// Fills `settings`, which has `size` bytes, with what Box2D accepts.
GkStatus gk_outline_settings_default(struct GkOutlineSettings *settings, size_t size);

// Repairs an outline and cuts it up. `points` holds one ring after another, and `ring_sizes` how many points each has.
// Fill is non-zero within a ring, and even-odd between rings.
GkStatus gk_outline_create(const struct GkOutlineSettings *settings,
                           const struct GkVec2 *points,
                           const size_t *ring_sizes,
                           size_t ring_count,
                           struct GkOutline *outline);

// Gives its pieces.
GkStatus gk_outline_pieces(struct GkOutline outline, struct GkPieces *pieces);

// Frees an outline.
GkStatus gk_outline_destroy(struct GkOutline outline);

// Starts to record from this state, in place of any earlier recording. A restore to a tick inside it cuts
// it back, and it goes on. Any other restore, or a load, ends it with GK_EVENT_RECORDING_ENDED.
GkStatus gk_simulation_record(struct GkSimulation simulation);

// Gives the bytes of a replay file, with every tick so far. They last until the next gk_simulation_recording or
// gk_simulation_destroy of this simulation.
GkStatus gk_simulation_recording(struct GkSimulation simulation, const void **bytes, size_t *length);

// Takes on the state that a replay began in, and gives its length. Add your systems and handlers first.
GkStatus gk_simulation_replay(struct GkSimulation simulation, const void *bytes, size_t length, uint64_t *ticks);

// Runs the replay's next tick, in place of gk_simulation_step. `diverged` gets the first tick so far that did not come
// out as it was recorded, or zero.
GkStatus gk_simulation_replay_step(struct GkSimulation simulation, uint64_t *diverged);

// Finds a path for a body `like` a character's, or with GK_NO_ID the level's usual one. Each point is the floor at or
// near it. `count` gets the number of its corners, which is 0 if there is no way, and the first `room` go to `corners`.
// So with no room it says whether one place reaches another.
GkStatus gk_simulation_path(struct GkSimulation simulation,
                            uint32_t like,
                            struct GkVec3 from,
                            struct GkVec3 to,
                            struct GkCorner *corners,
                            size_t room,
                            size_t *count);

// Finds the nearest place where such a body can stand or swim, `within` some metres of a point.
GkStatus gk_simulation_nearest_place(struct GkSimulation simulation,
                                     uint32_t like,
                                     struct GkVec3 point,
                                     float within,
                                     struct GkPlace *place);

// Picks a place that such a body can walk to from a point, within `radius` metres of it. The seed alone decides which.
GkStatus gk_simulation_random_place(struct GkSimulation simulation,
                                    uint32_t like,
                                    struct GkVec3 point,
                                    float radius,
                                    uint64_t seed,
                                    struct GkPlace *place);

// Fills `settings`, which has `size` bytes, for a mind that roams.
GkStatus gk_mind_settings_default(struct GkMindSettings *settings, size_t size);

// Gives a character a new mind, which overrules its intent and its gaze. With null, it stands still.
GkStatus gk_simulation_set_mind(struct GkSimulation simulation, uint32_t id, const struct GkMindSettings *settings);

// Tells how a character's mind is now. The first `room` of the corners ahead of it go to `corners`.
GkStatus gk_simulation_mind(struct GkSimulation simulation,
                            uint32_t id,
                            struct GkCorner *corners,
                            size_t room,
                            struct GkMindState *state);

// Makes the ground in a box count as so many `times` as long, from 1 to 1000. INFINITY closes it to routes.
// gk_simulation_remove takes that back.
GkStatus gk_simulation_add_route_area(struct GkSimulation simulation,
                                      struct GkVec3 min,
                                      struct GkVec3 max,
                                      float times,
                                      uint32_t *id);

// Adds a way of your own from one floor to another, worth `cost` metres of walking. A mind that comes to it raises
// GK_EVENT_AT_LINK, and waits for you to take it to the end.
GkStatus gk_simulation_add_route_link(struct GkSimulation simulation,
                                      struct GkVec3 from,
                                      struct GkVec3 to,
                                      float cost,
                                      uint32_t *id);

// Says that your own ground has changed within a box, so that routes follow it.
GkStatus gk_simulation_ground_changed(struct GkSimulation simulation, struct GkVec3 min, struct GkVec3 max);

// Makes all the routes that minds can reach now, as a loading screen would, so that none waits for them later.
GkStatus gk_simulation_survey(struct GkSimulation simulation);

// Fills `rules`, which has `size` bytes, with those of a game like Quake.
GkStatus gk_rules_default(struct GkRules *rules, size_t size);

// Starts a simulation with an empty level, for ground that comes in chunks or from your callbacks.
GkStatus gk_simulation_create(const struct GkRules *rules, struct GkSimulation *simulation);

// Goes back to tick 0, under these rules. Your systems, handlers and callbacks stay.
GkStatus gk_simulation_restart(struct GkSimulation simulation, const struct GkRules *rules);

// Fills `rules`, which has `size` bytes, with those in force.
GkStatus gk_simulation_rules(struct GkSimulation simulation, struct GkRules *rules, size_t size);

// Changes the rules from now on. `player` and `cameras` count only at a start.
GkStatus gk_simulation_set_rules(struct GkSimulation simulation, const struct GkRules *rules);

// Sets the ticks in a second, from 1 to 10,000.
GkStatus gk_simulation_set_tick_rate(struct GkSimulation simulation, float rate);

// Gives a character's health.
GkStatus gk_simulation_health(struct GkSimulation simulation, uint32_t id, float *health);

// Sets a character's health.
GkStatus gk_simulation_set_health(struct GkSimulation simulation, uint32_t id, float health);

// Puts a character at any spawn point, with full health.
GkStatus gk_simulation_respawn(struct GkSimulation simulation, uint32_t id);

// Copies the whole state.
GkStatus gk_simulation_checkpoint(struct GkSimulation simulation, struct GkCheckpoint *checkpoint);

// Goes back to one of its own checkpoints, and from there runs bit for bit as before. Ids that were given out since
// are given out again.
GkStatus gk_simulation_restore(struct GkSimulation simulation, struct GkCheckpoint checkpoint);

// Frees a checkpoint.
GkStatus gk_checkpoint_destroy(struct GkCheckpoint checkpoint);

// Gives the bytes of a save file. They last until the next gk_simulation_save or gk_simulation_destroy of this
// simulation.
GkStatus gk_simulation_save(struct GkSimulation simulation, const void **bytes, size_t *length);

// Writes a save file, whole or not at all. It replaces no file of another kind.
GkStatus gk_simulation_save_file(struct GkSimulation simulation, const char *path);

// Takes on the state in the bytes of a save file, which this release or an earlier one made on the same level. If that
// has been patched since, both the patch and play's progress hold: see gk_simulation_scene_change.
// `flags` are GK_LOAD_ bits, or zero. On an error the simulation stays as it was.
GkStatus gk_simulation_load(struct GkSimulation simulation, const void *bytes, size_t length, uint32_t flags);

// Gives one of the ways in which the scene differs from the one that the last save or replay to be loaded was made on.
// `index` counts from zero, and past the last one `kind` is zero and `text` null. `kind` is a GK_CHANGE_ constant, and
// `id` the entity's or GK_NO_ID. The text lasts until the next such call or gk_simulation_destroy of this simulation.
GkStatus gk_simulation_scene_change(struct GkSimulation simulation,
                                    size_t index,
                                    uint32_t *kind,
                                    uint32_t *id,
                                    const char **text);

// Fills `contact`, which has `size` bytes, with one of those of its last move. Its floor is the last.
GkStatus gk_character_contact(struct GkCharacter character, size_t index, struct GkContact *contact, size_t size);

// Starts or stops keeping a character's contacts.
GkStatus gk_simulation_keep_contacts(struct GkSimulation simulation, uint32_t id, bool keep);

// gk_character_contact, for a character whose contacts are kept.
GkStatus gk_simulation_contact(struct GkSimulation simulation,
                               uint32_t id,
                               size_t index,
                               struct GkContact *contact,
                               size_t size);

// From now on, the character `id` passes through each solid for whose contact `refuses` is true. For saves and replays to
// hold, the answer must depend on those two alone.
GkStatus gk_simulation_refuse_contacts(struct GkSimulation simulation,
                                       bool (*refuses)(void *user, uint32_t id, const struct GkContact *contact),
                                       void *user);

// Fills `senses`, which has `size` bytes, with the ground, the wall and the ledge within `reach` metres.
GkStatus gk_character_sense(struct GkCharacter character,
                            const struct GkWorld *world,
                            float reach,
                            struct GkSenses *senses,
                            size_t size);

// The same in a simulation.
GkStatus gk_simulation_sense(struct GkSimulation simulation,
                             uint32_t id,
                             float reach,
                             struct GkSenses *senses,
                             size_t size);

// Fills `settings`, which has `size` bytes, from a GK_PRESET_.
GkStatus gk_character_settings_default(struct GkCharacterSettings *settings, size_t size, uint32_t preset);

// Fills `settings`, which has `size` bytes, for a camera that follows on a 4 m boom.
GkStatus gk_camera_settings_default(struct GkCameraSettings *settings, size_t size);

// Starts a simulation from a .ron scene, a .glb, .gltf or .obj, a .bsp map, or a .pk3 or game folder. `map` chooses from the last two, and may
// be null.
GkStatus gk_simulation_open(const char *path,
                            const char *map,
                            struct GkSimulation *simulation);

// Starts a simulation from the bytes of a scene file.
GkStatus gk_simulation_from_scene(const void *bytes, size_t length, struct GkSimulation *simulation);

// Starts a simulation from the bytes of a Quake III map.
GkStatus gk_simulation_from_map(const void *bytes, size_t length, struct GkSimulation *simulation);

// Starts a simulation on triangles, three indices each, which block from both sides. The player is put on any free floor.
GkStatus gk_simulation_from_mesh(const struct GkVec3 *vertices,
                                 size_t vertex_count,
                                 const uint32_t *indices,
                                 size_t index_count,
                                 struct GkSimulation *simulation);

// Frees a simulation, and closes its socket.
GkStatus gk_simulation_destroy(struct GkSimulation simulation);

// Runs one tick, which is 1/60 s unless it has been set. While a viewer has paused it, this runs none.
GkStatus gk_simulation_step(struct GkSimulation simulation);

// Gives what happened in the last step, in a fixed order. The array lasts until this simulation is next stepped,
// restored, restarted, loaded, given a replay or destroyed.
GkStatus gk_simulation_events(struct GkSimulation simulation, const struct GkEvent **events, size_t *count);

// Gives how many ticks have run.
GkStatus gk_simulation_tick(struct GkSimulation simulation, uint64_t *tick);

// Gives a number that changes with any bit of the state, cameras apart. Runs that agree on it have not diverged.
GkStatus gk_simulation_hash(struct GkSimulation simulation, uint64_t *hash);

// Opens a Unix socket, which only this user can use, for `gardariki attach PATH`. No step waits for a viewer. Viewers
// that play get characters of their own. Any earlier socket is closed, and a null `path` does only that.
GkStatus gk_simulation_serve(struct GkSimulation simulation, const char *path);

// Why this thread's last failed call failed, in UTF-8. Never null. It lasts until this thread's next failure.
const char *gk_last_error(void);

// The library's version, such as "0.1.0".
const char *gk_version(void);

// The library's GK_ABI_VERSION. If it is not the header's, call nothing else: compile again with the library's header.
uint32_t gk_abi_version(void);

// Makes a chunk of triangles, three indices each. Its name must be enough for you to make it again.
GkStatus gk_chunk_from_mesh(const char *name,
                            const struct GkVec3 *vertices,
                            size_t vertex_count,
                            const uint32_t *indices,
                            size_t index_count,
                            struct GkChunk *chunk);

// Makes a chunk of `count` heights, `cell` metres apart, in rows of `columns` from -Z. The first is at x = z = 0, and
// NaN is a hole. Neighbours share the samples of their border.
GkStatus gk_chunk_from_heights(const char *name,
                               const float *heights,
                               size_t count,
                               size_t columns,
                               float cell,
                               struct GkChunk *chunk);

// Frees a chunk's handle. Simulations that it has been added to keep it.
GkStatus gk_chunk_destroy(struct GkChunk chunk);

// Adds a chunk without copying it. gk_simulation_remove takes it away again.
GkStatus gk_simulation_add_chunk(struct GkSimulation simulation,
                                 struct GkChunk chunk,
                                 struct GkPose pose,
                                 uint32_t *id);

// Has `supply` asked for each chunk that a save or a replay names and the simulation lacks. It returns a new handle,
// which is freed for you, or a null one. Names from other people's files may be any text.
GkStatus gk_simulation_supply_chunks(struct GkSimulation simulation,
                                     struct GkChunk (*supply)(void *user, const char *name),
                                     void *user);

// Makes the point `to` the origin, by moving everything the other way. The level must be empty.
GkStatus gk_simulation_move_origin(struct GkSimulation simulation, struct GkVec3 to);

// Gives x, y and z of the origin, in metres from where it began.
GkStatus gk_simulation_origin(struct GkSimulation simulation, double *origin);

// Makes characters, cameras and sweeps meet your geometry too, which reaches down to the height `bottom`. Rigid bodies
// do not. `world` is copied, and null takes it away. An answer that makes no sense counts as clear, and the call that
// asked runs to its end and then fails.
GkStatus gk_simulation_set_ground(struct GkSimulation simulation, const struct GkWorld *world, float bottom);

// Sweeps a shape through the level, solids and characters as of the last tick. It stops 4 mm short of what it hits.
GkStatus gk_simulation_sweep(struct GkSimulation simulation, const struct GkSweep *sweep, struct GkHit *hit);

// Every solid on a sweep's way, once: those that it starts in, the deepest first, and then its hits in order. With no
// motion, that is all that is in the shape. `count` gets their number, and the first `room` of them go to `hits`.
GkStatus gk_simulation_sweep_all(struct GkSimulation simulation,
                                 const struct GkSweep *sweep,
                                 struct GkHit *hits,
                                 size_t room,
                                 size_t *count);

// From now on keeps where characters were for up to 1,000 ticks, so that a sweep can have a `ticks_ago`.
GkStatus gk_simulation_keep_history(struct GkSimulation simulation, uint32_t ticks);

// As gk_simulation_sweep, for `count` sweeps, whose answers go to as many `hits`. `threads` share the work for this
// call, and 0 means one for each core. With your own ground, or in a system or a handler, it uses no threads.
// None may have a `ticks_ago`.
GkStatus gk_simulation_sweep_many(struct GkSimulation simulation,
                                  const struct GkSweep *sweeps,
                                  size_t count,
                                  struct GkHit *hits,
                                  uint32_t threads);

// Fills `world`, which has `size` bytes, with no callbacks.
GkStatus gk_world_default(struct GkWorld *world, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GARDARIKI_H */
