cmake_minimum_required(VERSION 3.13)
project(squares C CXX)

find_package(Kiln 0.1 REQUIRED)

add_library(squares squares.c)
target_compile_definitions(squares PRIVATE OFFSET=7)
kiln_target_kernels(squares ARCH x86-64 sm_86)

add_executable(main main.c)
target_link_libraries(main squares)

add_executable(version version.cpp)
target_link_libraries(version Kiln::kiln)

# With CC=kiln-cc, a target needs nothing more.
if(CMAKE_C_COMPILER MATCHES "kiln-cc$")
  add_executable(plain main.c squares.c)
  target_compile_definitions(plain PRIVATE OFFSET=7)
endif()
