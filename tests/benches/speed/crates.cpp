// Jolt's side of crates.rs, on one thread with its default settings. It reads a floor and crates from its input, and prints
// the milliseconds of each tick, the least of some runs.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <iostream>
#include <vector>

using namespace JPH;
using Clock = std::chrono::steady_clock;

struct OneLayer : BroadPhaseLayerInterface {
  uint GetNumBroadPhaseLayers() const override { return 1; }
  BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

template <typename T> T next() {
  T value;
  std::cin >> value;
  return value;
}

Float3 point() { return {next<float>(), next<float>(), next<float>()}; }

int main() {
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();
  int runs = next<int>();
  std::vector<double> ticks(next<int>(), 1e9);
  VertexList vertices(next<int>());
  for (Float3 &vertex : vertices) vertex = point();
  IndexedTriangleList triangles(next<int>());
  for (IndexedTriangle &triangle : triangles) triangle = {next<uint32>(), next<uint32>(), next<uint32>(), 0};
  Ref<Shape> floor = MeshShapeSettings(vertices, triangles).Create().Get(), box = new BoxShape(Vec3::sReplicate(0.5f));

  std::vector<BodyCreationSettings> crates(next<int>());
  for (BodyCreationSettings &crate : crates) {
    Vec3 at(point()), velocity(point());
    crate = {box, at, Quat::sRotation(Vec3::sAxisZ(), DegreesToRadians(next<float>())), EMotionType::Dynamic, 0};
    crate.mLinearVelocity = velocity, crate.mFriction = 0.6f, crate.mRestitution = 0.1f;
  }
  for (int run = 0; run < runs; run++) {
    OneLayer layer;
    ObjectVsBroadPhaseLayerFilter any;
    ObjectLayerPairFilter all;
    TempAllocatorImpl memory(64 << 20);
    JobSystemSingleThreaded jobs(cMaxPhysicsJobs);
    PhysicsSystem system;
    system.Init(1024, 0, 4096, 16384, layer, any, all);
    system.SetGravity(Vec3(0, -20, 0));
    BodyCreationSettings ground(floor, RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0);
    ground.mFriction = 0.6f;
    system.GetBodyInterface().CreateAndAddBody(ground, EActivation::DontActivate);
    for (const auto &crate : crates) system.GetBodyInterface().CreateAndAddBody(crate, EActivation::Activate);
    for (double &least : ticks) {
      auto start = Clock::now();
      system.Update(1.0f / 60, 1, &memory, &jobs);
      least = std::min(least, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
  }
  for (double least : ticks) std::cout << least << "\n";
}
