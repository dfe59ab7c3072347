# core/capi/install target/c
# cmake -S core/examples/c -B target/walking -DCMAKE_PREFIX_PATH=$PWD/target/c && cmake --build target/walking
cmake_minimum_required(VERSION 3.16)
project(walk C)

find_package(Gardariki 0.1 REQUIRED)

add_executable(walk walk.c)
target_link_libraries(walk PRIVATE Gardariki::gardariki)

add_executable(walk_static walk.c)
target_link_libraries(walk_static PRIVATE Gardariki::gardariki_static)
