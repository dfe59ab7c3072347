// Embree's watertight single rays on one mesh. Standard input holds floats: how many triangles and rays there are, nine
// for each triangle, and a start and a motion for each ray. It prints the best pass's nanoseconds for a ray, and the hits.
#include <embree4/rtcore.h>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

static bool fill(float *floats, size_t count) { return std::fread(floats, sizeof(float), count, stdin) == count; }

static bool hits(RTCScene scene, const float *way) {
  RTCRayHit query{};
  RTCRay &ray = query.ray;
  ray.org_x = way[0], ray.org_y = way[1], ray.org_z = way[2];
  ray.dir_x = way[3], ray.dir_y = way[4], ray.dir_z = way[5];
  ray.tfar = 1, ray.mask = ~0u;
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &query);
  return query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

int main() {
  float counts[2];
  if (!fill(counts, 2)) return 1;
  const size_t triangles = counts[0], rays = counts[1];
  RTCDevice device = rtcNewDevice("threads=1");
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  auto *corners = static_cast<float *>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), 3 * triangles));
  auto *indices = static_cast<unsigned *>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), triangles));
  std::iota(indices, indices + 3 * triangles, 0u);
  std::vector<float> ways(6 * rays);
  if (!fill(corners, 9 * triangles) || !fill(ways.data(), ways.size())) return 1;
  rtcCommitGeometry(geometry);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  rtcAttachGeometry(scene, geometry);
  rtcCommitScene(scene);

  using Clock = std::chrono::steady_clock;
  auto least = Clock::duration::max();
  size_t met = 0;
  for (int pass = 0; pass < 3; pass++) {
    const auto start = Clock::now();
    met = 0;
    for (size_t ray = 0; ray < rays; ray++) met += hits(scene, &ways[6 * ray]);
    least = std::min(least, Clock::now() - start);
  }
  std::printf("%f %zu\n", std::chrono::duration<double, std::nano>(least).count() / rays, met);
}
