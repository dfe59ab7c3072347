// Times Bullet on sweeps. Standard input holds the number of hulls, then lists of points, each after its length:
// first the hulls, then the sweeps as from, motion and half-size. It prints the nanoseconds for each sweep.
#include <btBulletCollisionCommon.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

using Points = std::vector<btVector3>;

static bool read(Points &points) {
    size_t count = 0;
    std::cin >> count;
    points.clear();
    for (float x, y, z; points.size() < count && std::cin >> x >> y >> z;) points.emplace_back(x, y, z);
    return count > 0;
}

static bool hits(const btCollisionWorld &world, const Points &sweep) {
    const btVector3 from = sweep[0], to = sweep[0] + sweep[1];
    if (sweep[2].isZero()) {
        btCollisionWorld::ClosestRayResultCallback result(from, to);
        world.rayTest(from, to, result);
        return result.hasHit();
    }
    btBoxShape box(sweep[2]);
    btCollisionWorld::ClosestConvexResultCallback result(from, to);
    const btQuaternion upright = btQuaternion::getIdentity();
    world.convexSweepTest(&box, btTransform(upright, from), btTransform(upright, to), result);
    return result.hasHit();
}

int main() {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btCollisionWorld world(&dispatcher, &broadphase, &configuration);
    size_t hulls = 0;
    std::cin >> hulls;
    Points points;
    for (; hulls > 0; hulls--) {
        if (!read(points)) continue;
        auto *hull = new btConvexHullShape(&points[0].x(), int(points.size()), sizeof(btVector3));
        hull->setMargin(0);
        hull->recalcLocalAabb();
        auto *object = new btCollisionObject;
        object->setCollisionShape(hull);
        world.addCollisionObject(object, btBroadphaseProxy::StaticFilter, ~btBroadphaseProxy::StaticFilter);
    }
    broadphase.optimize();
    std::vector<Points> sweeps;
    while (read(points)) sweeps.push_back(points);

    double best = 1e30;
    size_t stopped = 0;
    for (int run = 0; run < 3; run++) {
        const auto start = std::chrono::steady_clock::now();
        for (const Points &sweep : sweeps) stopped += hits(world, sweep);
        best = std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    std::cout << best / double(sweeps.size()) << "\n";
    return stopped == 0;
}
