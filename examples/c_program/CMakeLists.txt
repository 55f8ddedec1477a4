cmake_minimum_required(VERSION 3.24...4.0)
project(split LANGUAGES C)

find_package(ndsift 0.4 CONFIG REQUIRED)
add_executable(split split.c)
target_link_libraries(split PRIVATE ndsift::ndsift)
