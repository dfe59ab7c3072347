// A host with its own renderer and its own collision: Bullet answers the sweeps, and Gardariki's character and camera
// drive Ogre's nodes. The character climbs some stairs, runs into a wall and turns its back on it. Then a picture is taken.

#include <Ogre.h>

#include <cstdio>
#include <deque>
#include <stdexcept>

#include "bullet_world.h"
#include "gardariki.h"

namespace {

void check(GkStatus status) {
  if (status != GK_OK) throw std::runtime_error(gk_last_error());
}

// Both have +Y up and look along -Z.
Ogre::Vector3 toOgre(GkVec3 v) { return {v.x, v.y, v.z}; }

// Boxes that Ogre draws and Bullet collides with.
class Yard {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  std::deque<btBoxShape> shapes;
  std::deque<btCollisionObject> objects;
  Ogre::SceneManager &scene;

public:
  btCollisionWorld world{&dispatcher, &broadphase, &configuration};

  explicit Yard(Ogre::SceneManager &scene) : scene(scene) {}

  Ogre::SceneNode *draw(Ogre::SceneManager::PrefabType form, Ogre::Vector3 size, Ogre::ColourValue colour) {
    Ogre::Entity *entity = scene.createEntity(form);
    Ogre::MaterialPtr material = Ogre::MaterialManager::getSingleton().create(entity->getName(), Ogre::RGN_DEFAULT);
    material->setAmbient(colour);
    material->setDiffuse(colour);
    entity->setMaterial(material);
    Ogre::SceneNode *node = scene.getRootSceneNode()->createChildSceneNode();
    node->attachObject(entity);
    node->setScale(size / 100);  // The size of Ogre's prefabs.
    return node;
  }

  void addBox(GkVec3 centre, GkVec3 size, Ogre::ColourValue colour) {
    draw(Ogre::SceneManager::PT_CUBE, toOgre(size), colour)->setPosition(toOgre(centre));
    btBoxShape &shape = shapes.emplace_back(bullet_world::toBullet(size) / 2);
    shape.setMargin(bullet_world::margin);
    btCollisionObject &object = objects.emplace_back();
    object.setCollisionShape(&shape);
    object.setWorldTransform(bullet_world::at(bullet_world::toBullet(centre)));
    object.setUserIndex(static_cast<int>(objects.size()));
    world.addCollisionObject(&object);
  }
};

void build(Yard &yard) {
  const Ogre::ColourValue grass(0.3f, 0.55f, 0.25f), stone(0.65f, 0.62f, 0.55f), slate(0.35f, 0.4f, 0.5f);
  yard.addBox({0, -0.5f, 0}, {40, 1, 40}, grass);
  yard.addBox({0, 2.5f, -8.5f}, {12, 5, 1}, slate);
  for (int step = 1; step <= 5; step++) {
    float depth = 7 - 0.5f * step, height = 0.2f * step;
    yard.addBox({0, height / 2, depth / 2 - 8}, {6 - 0.4f * step, height, depth}, stone * (1 - 0.05f * step));
  }
  for (float x : {-4.5f, 4.5f}) {
    for (float z : {-1.0f, 4.0f, 9.0f}) yard.addBox({x, 1.5f, z}, {0.8f, 3, 0.8f}, slate);
  }
}

void play(Yard &yard, Ogre::Camera &lens) {
  GkWorld world;
  check(gk_world_default(&world, sizeof world));
  world.user = &yard.world;
  world.sweep = bullet_world::sweep;

  GkCharacterSettings body;
  GkCharacter character;
  check(gk_character_settings_default(&body, sizeof body, GK_PRESET_MODERN));
  check(gk_character_create(&body, {0, 0, 4}, &character));
  Ogre::SceneNode *figure =
      yard.draw(Ogre::SceneManager::PT_SPHERE, {body.width, body.height, body.width}, Ogre::ColourValue(0.9f, 0.1f, 0.1f));

  GkCameraSettings boom;
  GkCamera camera;
  check(gk_camera_settings_default(&boom, sizeof boom));
  boom.lens.aspect = lens.getAspectRatio();
  check(gk_camera_create(&boom, &camera));

  struct Leg {
    const char *name;
    int ticks;
    float forward, yaw, pitch;
  };
  for (Leg leg : {Leg{"wall", 240, 1, 0, 0}, Leg{"turned", 28, 1, 180, -25}, Leg{"rest", 60, 0, 170, -25}}) {
    GkCharacterState state;
    GkShot shot;
    GkIntent intent{};
    intent.forward = leg.forward;
    check(gk_character_look(character, leg.yaw, leg.pitch));
    for (int tick = 0; tick < leg.ticks; tick++) {
      check(gk_character_move(character, intent, &world, 1.0f / 60, nullptr));
      check(gk_character_state(character, &state));
      check(gk_camera_update(camera, &state.target, &world, 1.0f / 60, &shot));

      const GkQuat &turn = shot.pose.rotation;
      figure->setPosition(toOgre(state.target.centre));
      lens.getParentSceneNode()->setPosition(toOgre(shot.pose.position));
      lens.getParentSceneNode()->setOrientation(turn.w, turn.x, turn.y, turn.z);
      lens.setFOVy(Ogre::Degree(shot.lens.fov));
      lens.setNearClipDistance(shot.lens.near_plane);
    }
    std::printf("%s: feet %.3f %.3f %.3f, camera %.3f %.3f %.3f\n", leg.name, state.feet.x, state.feet.y, state.feet.z,
                shot.pose.position.x, shot.pose.position.y, shot.pose.position.z);
  }
  check(gk_camera_destroy(camera));
  check(gk_character_destroy(character));
}

}  // namespace

int main(int argc, char **argv) try {
  if (argc != 2) throw std::runtime_error("name the PNG file to write");
  if (gk_abi_version() != GK_ABI_VERSION) throw std::runtime_error("gardariki.h is from another release than the library");
  Ogre::LogManager logs;
  logs.createLog("quiet", true, false, true);
  Ogre::Root root("", "", "");
  root.loadPlugin(OGRE_PLUGIN_DIR "/RenderSystem_GL");
  root.loadPlugin(OGRE_PLUGIN_DIR "/Codec_STBI");
  root.setRenderSystem(root.getAvailableRenderers().at(0));
  root.initialise(false);
  Ogre::RenderWindow *window = root.createRenderWindow("Gardariki in Ogre", 640, 360, false);

  Ogre::SceneManager *scene = root.createSceneManager();
  scene->setAmbientLight(Ogre::ColourValue(0.45f, 0.45f, 0.5f));
  Ogre::Light *sun = scene->createLight();
  sun->setType(Ogre::Light::LT_DIRECTIONAL);
  sun->setDiffuseColour(0.7f, 0.66f, 0.6f);
  Ogre::SceneNode *sky = scene->getRootSceneNode()->createChildSceneNode();
  sky->attachObject(sun);
  sky->setDirection(0.5f, -1, 0.4f);
  Ogre::Camera *lens = scene->createCamera("follow");
  scene->getRootSceneNode()->createChildSceneNode()->attachObject(lens);
  lens->setAspectRatio(640.0f / 360);
  window->addViewport(lens)->setBackgroundColour(Ogre::ColourValue(0.55f, 0.75f, 0.95f));

  Yard yard(*scene);
  build(yard);
  play(yard, *lens);
  // Twice, so that both of the window's buffers hold the picture.
  root.renderOneFrame();
  root.renderOneFrame();
  window->writeContentsToFile(argv[1]);
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
