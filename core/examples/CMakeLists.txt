# A project of its own, built against an installed mempin:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(remember LANGUAGES C)

find_package(mempin 0.1 REQUIRED)

add_executable(remember remember.c)
target_link_libraries(remember PRIVATE mempin::mempin)
