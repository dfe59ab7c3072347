// Answers Gardariki's sweeps from a Bullet collision world. An object's user index names it in hits.
#pragma once

#include <btBulletCollisionCommon.h>

#include "gardariki.h"

namespace bullet_world {

// Metres. Bullet rounds every box by its margin, which is 4 cm unless it is set.
constexpr btScalar margin = 0.0005f;

inline btVector3 toBullet(GkVec3 v) { return {v.x, v.y, v.z}; }
inline GkVec3 fromBullet(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }
inline btTransform at(const btVector3 &place) { return btTransform(btQuaternion::getIdentity(), place); }

struct DeepestContact : btCollisionWorld::ContactResultCallback {
  const btCollisionObject *asker;
  GkHit &hit;
  DeepestContact(const btCollisionObject *asker, GkHit &hit) : asker(asker), hit(hit) {}

  btScalar addSingleResult(btManifoldPoint &point, const btCollisionObjectWrapper *a, int, int,
                           const btCollisionObjectWrapper *b, int, int) override {
    if (-point.getDistance() > hit.depth) {
      bool askerIsA = a->getCollisionObject() == asker;
      hit.result = GK_SWEEP_INSIDE;
      hit.depth = -point.getDistance();
      hit.normal = fromBullet(askerIsA ? point.m_normalWorldOnB : -point.m_normalWorldOnB);
      hit.solid.index = (askerIsA ? b : a)->getCollisionObject()->getUserIndex();
    }
    return 0;
  }
};

// Bullet's sweep does not say that a shape starts inside something, so that is asked first.
inline void sweepShape(btCollisionWorld &world, btConvexShape &shape, const GkSweep &sweep, GkHit &hit) {
  btVector3 from = toBullet(sweep.from), to = from + toBullet(sweep.motion);
  btCollisionObject asker;
  asker.setCollisionShape(&shape);
  asker.setWorldTransform(at(from));
  DeepestContact deepest(&asker, hit);
  world.contactTest(&asker, deepest);
  if (hit.result == GK_SWEEP_INSIDE || from == to) return;

  btCollisionWorld::ClosestConvexResultCallback first(from, to);
  world.convexSweepTest(&shape, at(from), at(to), first);
  if (first.hasHit()) {
    hit.result = GK_SWEEP_HIT;
    hit.fraction = first.m_closestHitFraction;
    hit.normal = fromBullet(first.m_hitNormalWorld);
    hit.solid.index = first.m_hitCollisionObject->getUserIndex();
  }
}

// The callback for GkWorld::sweep, whose `user` is the btCollisionWorld.
inline void sweep(void *user, const GkSweep *sweep, GkHit *hit) {
  if (!(sweep->layers & GK_LAYER_SOLID)) return;
  auto &world = *static_cast<btCollisionWorld *>(user);
  if (sweep->shape == GK_SHAPE_CAPSULE) {
    btCapsuleShape capsule(sweep->radius, 2 * sweep->axis.y);
    sweepShape(world, capsule, *sweep, *hit);
  } else {
    btVector3 half = toBullet(sweep->half);
    half.setMax({margin, margin, margin});
    btBoxShape box(half);
    box.setMargin(margin);
    sweepShape(world, box, *sweep, *hit);
  }
}

}  // namespace bullet_world
