// Recast's and Detour's side of the route referee, for the modern character.
//
// usage: detour COUNT SEED APART < TRIANGLES
// The input is nine floats for each triangle. It builds a navmesh, picks COUNT journeys whose ends are APART metres from
// one another's, finds their paths, walks them as a crowd, and prints all that it measured as JSON.
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr float RADIUS = 0.3f, HEIGHT = 1.8f, STEP = 0.4f, SLOPE = 45, SPEED = 5, TICK = 1.0f / 60;
// Recast's manual advises cells no coarser than half the radius.
constexpr float CELL = RADIUS / 2, CELL_HEIGHT = 0.1f;

using Point = std::array<float, 3>;

struct Journey {
  Point from, to;
  float metres;
};

void require(bool holds, const char *what) {
  if (holds) return;
  std::fprintf(stderr, "detour: %s\n", what);
  std::exit(1);
}

template <class Work> double seconds_of(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Other work on the machine can only add time.
template <class Timed> double least_of(int passes, Timed timed) {
  double least = INFINITY;
  while (passes--) least = std::min(least, timed());
  return least;
}

class Navmesh {
 public:
  dtNavMesh mesh;
  double build_seconds;

  explicit Navmesh(const std::vector<float> &corners) {
    build_seconds = seconds_of([&] { build(corners); });
    require(dtStatusSucceed(query.init(&mesh, 65535)), "no room for searches");
  }

  dtPolyRef locate(const Point &point, Point &on_mesh) {
    const Point reach = {0.5f, 1, 0.5f};
    dtPolyRef polygon = 0;
    query.findNearestPoly(point.data(), reach.data(), &filter, &polygon, on_mesh.data());
    return polygon;
  }

  Point anywhere() {
    Point point;
    dtPolyRef polygon;
    auto roll = [] { return float(dice() >> 8) / float(1 << 24); };
    require(dtStatusSucceed(query.findRandomPoint(&filter, roll, &polygon, point.data())), "nothing can be walked on");
    return point;
  }

  // Metres on the map, or -1 if there is no way.
  float path(const Point &from, const Point &to) {
    Point start, end;
    int polygons = 0, count = 0;
    dtPolyRef first = locate(from, start), last = locate(to, end);
    query.findPath(first, last, start.data(), end.data(), &filter, corridor.data(), &polygons, corridor.size());
    if (polygons == 0 || corridor[polygons - 1] != last) return -1;
    query.findStraightPath(start.data(), end.data(), corridor.data(), polygons, turns[0].data(), nullptr, nullptr, &count, turns.size());
    float metres = 0;
    for (int at = 1; at < count; at++) metres += std::hypot(turns[at][0] - turns[at - 1][0], turns[at][2] - turns[at - 1][2]);
    return metres;
  }

  static inline std::mt19937 dice;

 private:
  dtNavMeshQuery query;
  dtQueryFilter filter;
  std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(4096);
  std::vector<Point> turns = std::vector<Point>(4096);

  void build(const std::vector<float> &corners) {
    const int vertices = corners.size() / 3, triangles = vertices / 3;
    const int tall = std::lround(HEIGHT / CELL_HEIGHT), climb = std::lround(STEP / CELL_HEIGHT);
    std::vector<int> indices(vertices);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<unsigned char> areas(triangles);
    Point low, high;
    int width, depth;
    rcContext context(false);
    rcCalcBounds(corners.data(), vertices, low.data(), high.data());
    high[1] += HEIGHT;
    rcCalcGridSize(low.data(), high.data(), CELL, &width, &depth);
    rcMarkWalkableTriangles(&context, SLOPE, corners.data(), vertices, indices.data(), triangles, areas.data());

    // The process ends soon, so none of these is freed.
    auto &solid = *rcAllocHeightfield();
    auto &open = *rcAllocCompactHeightfield();
    auto &contours = *rcAllocContourSet();
    auto &polygons = *rcAllocPolyMesh();
    auto &detail = *rcAllocPolyMeshDetail();
    require(rcCreateHeightfield(&context, solid, width, depth, low.data(), high.data(), CELL, CELL_HEIGHT), "too wide");
    require(rcRasterizeTriangles(&context, corners.data(), areas.data(), triangles, solid, climb), "too many spans");
    rcFilterLowHangingWalkableObstacles(&context, climb, solid);
    rcFilterLedgeSpans(&context, tall, climb, solid);
    rcFilterWalkableLowHeightSpans(&context, tall, solid);
    require(rcBuildCompactHeightfield(&context, tall, climb, solid, open), "too many spans");
    require(rcErodeWalkableArea(&context, std::lround(RADIUS / CELL), open), "erosion failed");
    require(rcBuildDistanceField(&context, open) && rcBuildRegions(&context, open, 0, 8 * 8, 20 * 20), "too many regions");
    require(rcBuildContours(&context, open, 1.3f, std::lround(12 / CELL), contours), "contours failed");
    require(rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons), "too many polygons for one tile");
    require(rcBuildPolyMeshDetail(&context, polygons, open, 6 * CELL, CELL_HEIGHT, detail), "detail failed");
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams tile = {};
    tile.verts = polygons.verts;
    tile.vertCount = polygons.nverts;
    tile.polys = polygons.polys;
    tile.polyFlags = polygons.flags;
    tile.polyAreas = polygons.areas;
    tile.polyCount = polygons.npolys;
    tile.nvp = polygons.nvp;
    tile.detailMeshes = detail.meshes;
    tile.detailVerts = detail.verts;
    tile.detailVertsCount = detail.nverts;
    tile.detailTris = detail.tris;
    tile.detailTriCount = detail.ntris;
    rcVcopy(tile.bmin, polygons.bmin);
    rcVcopy(tile.bmax, polygons.bmax);
    tile.walkableRadius = RADIUS;
    tile.walkableHeight = HEIGHT;
    tile.walkableClimb = STEP;
    tile.cs = CELL;
    tile.ch = CELL_HEIGHT;
    tile.buildBvTree = true;
    unsigned char *bytes;
    int size;
    require(dtCreateNavMeshData(&tile, &bytes, &size), "too large for one tile");
    require(dtStatusSucceed(mesh.init(bytes, size, DT_TILE_FREE_DATA)), "the navmesh is refused");
  }
};

// Those of 5 to 150 m that Detour can walk.
std::vector<Journey> pick_journeys(Navmesh &navmesh, size_t count, float apart) {
  std::vector<Journey> journeys;
  for (size_t tries = 0; tries < 80 * count && journeys.size() < count; tries++) {
    Journey next = {navmesh.anywhere(), navmesh.anywhere(), 0};
    auto crowds = [&](const Journey &other) {
      return rcVdist(other.from.data(), next.from.data()) < apart || rcVdist(other.to.data(), next.to.data()) < apart;
    };
    if (std::any_of(journeys.begin(), journeys.end(), crowds)) continue;
    next.metres = navmesh.path(next.from, next.to);
    if (next.metres > 5 && next.metres < 150) journeys.push_back(next);
  }
  require(!journeys.empty(), "there is no way of 5 m");
  return journeys;
}

// DetourCrowd with avoidance of medium quality. Gives the seconds taken, and counts those who came within 1 m.
double walk_crowd(Navmesh &navmesh, const std::vector<Journey> &journeys, int ticks, int &arrived) {
  dtCrowd crowd;
  require(crowd.init(journeys.size(), RADIUS, &navmesh.mesh), "no room for a crowd");
  dtObstacleAvoidanceParams quality = *crowd.getObstacleAvoidanceParams(0);
  quality.velBias = 0.5f;
  quality.adaptiveDivs = 5;
  quality.adaptiveRings = quality.adaptiveDepth = 2;
  crowd.setObstacleAvoidanceParams(0, &quality);
  dtCrowdAgentParams agent = {};
  agent.radius = RADIUS;
  agent.height = HEIGHT;
  agent.maxSpeed = SPEED;
  agent.maxAcceleration = 10 * SPEED;
  agent.collisionQueryRange = 12 * RADIUS;
  agent.pathOptimizationRange = 30 * RADIUS;
  agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
  for (const Journey &journey : journeys) {
    Point goal;
    dtPolyRef polygon = navmesh.locate(journey.to, goal);
    crowd.requestMoveTarget(crowd.addAgent(journey.from.data(), &agent), polygon, goal.data());
  }
  std::vector<bool> came(journeys.size());
  double seconds = 0;
  while (ticks--) {
    seconds += seconds_of([&] { crowd.update(TICK, nullptr); });
    for (size_t at = 0; at < came.size(); at++) came[at] = came[at] || rcVdist(crowd.getAgent(at)->npos, journeys[at].to.data()) < 1;
  }
  arrived = std::count(came.begin(), came.end(), true);
  return seconds;
}

}  // namespace

int main(int argc, char **argv) {
  require(argc == 4, "usage: detour COUNT SEED APART < TRIANGLES");
  std::vector<float> corners;
  for (float triangle[9]; std::fread(triangle, sizeof triangle, 1, stdin) == 1;) corners.insert(corners.end(), triangle, triangle + 9);
  require(!corners.empty(), "there are no triangles");
  Navmesh navmesh(corners);
  Navmesh::dice.seed(std::atoi(argv[2]));
  const float apart = std::atof(argv[3]);
  const std::vector<Journey> journeys = pick_journeys(navmesh, std::atoi(argv[1]), apart);
  const double paths = least_of(6, [&] {
    return seconds_of([&] {
      for (const Journey &journey : journeys) navmesh.path(journey.from, journey.to);
    });
  });
  std::printf("{\"build_seconds\": %g, \"path_seconds\": %g, ", navmesh.build_seconds, paths);
  if (apart > 0) {
    // A crowd is timed until half of it may have arrived, and is given twice the longest way's time and 5 s.
    std::vector<float> metres;
    for (const Journey &journey : journeys) metres.push_back(journey.metres);
    std::sort(metres.begin(), metres.end());
    const int busy = metres[metres.size() / 2] / SPEED / TICK, all = (2 * metres.back() / SPEED + 5) / TICK;
    int arrived;
    const double seconds = least_of(2, [&] { return walk_crowd(navmesh, journeys, busy, arrived); });
    walk_crowd(navmesh, journeys, all, arrived);
    std::printf("\"busy_ticks\": %d, \"crowd_seconds\": %g, \"arrived\": %d, ", busy, seconds, arrived);
  }
  const char *between = "\"journeys\": [";
  for (const auto &[from, to, metres] : journeys) {
    std::printf("%s[%.7g, %.7g, %.7g, %.7g, %.7g, %.7g, %g]", between, from[0], from[1], from[2], to[0], to[1], to[2], metres);
    between = ", ";
  }
  std::puts("]}");
}
