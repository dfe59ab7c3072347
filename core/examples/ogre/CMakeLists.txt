# core/capi/install target/c
# cmake -S core/examples/ogre -B target/ogre -DCMAKE_PREFIX_PATH=$PWD/target/c && cmake --build target/ogre
# target/ogre/yard yard.png
cmake_minimum_required(VERSION 3.16)
project(yard CXX)

find_package(Gardariki 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ENGINES REQUIRED IMPORTED_TARGET OGRE bullet)
pkg_get_variable(OGRE_PLUGIN_DIR OGRE plugindir)

add_executable(yard main.cpp)
target_compile_features(yard PRIVATE cxx_std_17)
target_compile_definitions(yard PRIVATE OGRE_PLUGIN_DIR="${OGRE_PLUGIN_DIR}")
target_link_libraries(yard PRIVATE PkgConfig::ENGINES Gardariki::gardariki)
