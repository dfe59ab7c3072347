# cargo build --release
# cmake -S core/examples/ogre -B target/ogre && cmake --build target/ogre && target/ogre/yard yard.png
cmake_minimum_required(VERSION 3.16)
project(yard CXX)

set(GARDARIKI_LIBRARY_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../../target/release" CACHE PATH "Where cargo put the library")
find_library(GARDARIKI_LIBRARY gardariki_capi PATHS "${GARDARIKI_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ENGINES REQUIRED IMPORTED_TARGET OGRE bullet)
pkg_get_variable(OGRE_PLUGIN_DIR OGRE plugindir)

add_executable(yard main.cpp)
target_compile_features(yard PRIVATE cxx_std_17)
target_compile_definitions(yard PRIVATE OGRE_PLUGIN_DIR="${OGRE_PLUGIN_DIR}")
target_include_directories(yard PRIVATE ../../capi/include)
target_link_libraries(yard PRIVATE PkgConfig::ENGINES "${GARDARIKI_LIBRARY}")
