cmake_minimum_required(VERSION 3.16)
project(top_cities LANGUAGES C)

find_package(hoodlet 0.1 CONFIG REQUIRED)
add_executable(top_cities top_cities.c)
target_link_libraries(top_cities PRIVATE hoodlet::hoodlet)
