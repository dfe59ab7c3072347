# Gives the targets Gardariki::gardariki, which is shared, and Gardariki::gardariki_static.
if(TARGET Gardariki::gardariki)
  return()
endif()
get_filename_component(_gardariki_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Gardariki::gardariki SHARED IMPORTED)
set_target_properties(Gardariki::gardariki PROPERTIES
  IMPORTED_LOCATION "${_gardariki_prefix}/lib/@SHARED@"
  IMPORTED_SONAME "@SONAME@"
  INTERFACE_INCLUDE_DIRECTORIES "${_gardariki_prefix}/include")

add_library(Gardariki::gardariki_static STATIC IMPORTED)
set_target_properties(Gardariki::gardariki_static PROPERTIES
  IMPORTED_LOCATION "${_gardariki_prefix}/lib/libgardariki.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_gardariki_prefix}/include"
  INTERFACE_LINK_LIBRARIES "m;pthread;dl"
  INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")

unset(_gardariki_prefix)
