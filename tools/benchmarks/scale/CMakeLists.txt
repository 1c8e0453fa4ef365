add_executable(walk_epoch EXCLUDE_FROM_ALL walk_epoch.cpp)
target_link_libraries(walk_epoch PRIVATE verto_data)
set_target_properties(walk_epoch PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
