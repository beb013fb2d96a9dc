file(GLOB target_sources CONFIGURE_DEPENDS *.c)
list(FILTER target_sources EXCLUDE REGEX "/(guided|seeded).c$")
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${target_sources})
target_link_libraries(fuzz_targets PUBLIC test_support)

add_executable(fuzz_seeded EXCLUDE_FROM_ALL seeded.c)
target_link_libraries(fuzz_seeded PRIVATE fuzz_targets)
add_dependencies(unit_tests fuzz_seeded)

# Only Clang can link this one.
add_executable(fuzz_guided EXCLUDE_FROM_ALL guided.c)
target_link_libraries(fuzz_guided PRIVATE fuzz_targets)
target_link_options(fuzz_guided PRIVATE -fsanitize=fuzzer)
