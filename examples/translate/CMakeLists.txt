# cmake -B build -DCMAKE_PREFIX_PATH=/where/verto/is/installed && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(translate LANGUAGES CXX)

find_package(verto 0.1 REQUIRED)

add_executable(translate translate.cpp)
target_link_libraries(translate PRIVATE verto::verto)
