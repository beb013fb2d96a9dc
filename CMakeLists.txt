cmake_minimum_required(VERSION 3.25)
project(hoodlet VERSION 0.1.0 LANGUAGES C CXX)

option(HOODLET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HOODLET_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(HOODLET_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE HOODLET_VERSION="${PROJECT_VERSION}")
add_compile_options(-g1 -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(HOODLET_WERROR)
  add_compile_options(-Werror)
endif()
if(HOODLET_SANITIZE OR HOODLET_SANITIZE_THREADS)
  set(sanitizers "-fsanitize=$<IF:$<BOOL:${HOODLET_SANITIZE}>,address$<COMMA>undefined,thread>")
  # -Og compiles in a third of the time of -O1, but cannot inline what xxHash insists on.
  add_compile_definitions(XXH_NO_INLINE_HINTS=1)
  add_compile_options(-Og ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Finds a library by its pkg-config name, as the target PkgConfig::<name>.
function(hoodlet_find name)
  pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET ${name})
endfunction()

set(libraries rdkafka parquet arrow simdjson jansson libxxhash libutf8proc zlib libzstd liblz4 libisal libcrypto libcurl)
foreach(library IN LISTS libraries ITEMS libxml-2.0 libedit mimalloc cmocka)
  hoodlet_find(${library})
endforeach()
list(TRANSFORM libraries PREPEND PkgConfig::)
# Where GNU libiconv is installed, its header hides the C library's, so it must be linked.
find_library(gnu_iconv iconv)
if(gnu_iconv)
  list(APPEND libraries ${gnu_iconv})
endif()
find_package(Snappy CONFIG REQUIRED)
list(APPEND libraries Snappy::snappy)
# CMake leaves out of the run path a folder that the compiler searches by itself, as conda's does.
add_link_options("LINKER:-rpath,${rdkafka_LIBDIR}")

# Every room but the command line.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(hoodlet_core STATIC ${core_sources})
target_include_directories(hoodlet_core PUBLIC include PRIVATE src)
target_link_libraries(hoodlet_core PUBLIC ${libraries} Threads::Threads ${CMAKE_DL_LIBS} m)

# Only src/storage/ sees these two.
find_package(aws-c-s3 CONFIG REQUIRED QUIET)
file(GLOB_RECURSE storage_sources src/storage/*.c)
get_target_property(aws_headers AWS::aws-c-s3 INTERFACE_INCLUDE_DIRECTORIES)
set(storage_headers ${aws_headers} ${libxml-2.0_INCLUDE_DIRS})
list(REMOVE_ITEM storage_headers /usr/include)
list(TRANSFORM storage_headers PREPEND -isystem)
set_property(SOURCE ${storage_sources} PROPERTY COMPILE_OPTIONS ${storage_headers})
target_link_libraries(hoodlet_core PUBLIC $<LINK_ONLY:AWS::aws-c-s3> $<LINK_ONLY:PkgConfig::libxml-2.0>)

# libmicrohttpd is loaded on first use, so only its header is needed. The status page is built in.
find_path(microhttpd_headers microhttpd.h REQUIRED)
set_property(SOURCE src/monitor/server.c PROPERTY INCLUDE_DIRECTORIES ${microhttpd_headers})
file(GLOB page_files src/monitor/page/*)
set_source_files_properties(src/monitor/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
                            COMPILE_DEFINITIONS HL_PAGE_DIR="${PROJECT_SOURCE_DIR}/src/monitor/page")

# It has no include path into src/, so it can use only the public headers.
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(hoodlet ${cli_sources})
target_link_libraries(hoodlet PRIVATE hoodlet_core PkgConfig::libedit PkgConfig::mimalloc)

include(cmake/exports.cmake)
# The same objects as the command's, which links them in so that it starts faster.
add_library(hoodlet_shared SHARED $<TARGET_OBJECTS:hoodlet_core>)
set_target_properties(hoodlet_shared PROPERTIES OUTPUT_NAME hoodlet EXPORT_NAME hoodlet SOVERSION 0
                      LINK_DEPENDS ${PROJECT_BINARY_DIR}/exports.map)
target_link_libraries(hoodlet_shared PRIVATE hoodlet_core)
target_link_options(hoodlet_shared PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map"
                    "LINKER:--no-undefined")
include(cmake/install.cmake)

add_executable(bench_consume EXCLUDE_FROM_ALL bench/consume.c)
target_link_libraries(bench_consume PRIVATE PkgConfig::rdkafka)

add_executable(option_docs EXCLUDE_FROM_ALL scripts/option_docs.c)
target_include_directories(option_docs PRIVATE src)
target_link_libraries(option_docs PRIVATE hoodlet_core)

enable_testing()
add_subdirectory(tests/unit)
add_subdirectory(fuzz)
add_subdirectory(tests/sim)
