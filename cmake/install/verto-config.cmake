if(TARGET verto::verto)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/verto-targets.cmake")

# A process has one C++ runtime, and a program's own compiler may bring one too old for Verto's libraries.
get_filename_component(_verto_runtime "${CMAKE_CURRENT_LIST_DIR}/../../verto/libstdc++.so.6" ABSOLUTE)
if(EXISTS "${_verto_runtime}")
  set_property(TARGET verto::verto APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${_verto_runtime}")
endif()
unset(_verto_runtime)
