add_library(verto_demo STATIC corpus.cpp english.cpp german.cpp lexicon.cpp)
target_include_directories(verto_demo PUBLIC "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(verto_demo PUBLIC verto_common)

add_executable(verto_demo_corpus main.cpp)
target_link_libraries(verto_demo_corpus PRIVATE verto_demo)
set_target_properties(verto_demo_corpus PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
