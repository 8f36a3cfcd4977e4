cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(Kernlift 0.1 REQUIRED)
add_executable(user user.cpp)
target_link_libraries(user PRIVATE Kernlift::translator)
