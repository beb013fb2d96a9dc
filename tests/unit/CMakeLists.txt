# Each test_*.c is a program of its own; support/ serves them all.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC hoodlet_core PkgConfig::cmocka)

add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "AWS_EC2_METADATA_DISABLED=true;AWS_ACCESS_KEY_ID=test;AWS_SECRET_ACCESS_KEY=test")
endforeach()

# `make docs` mends a failure of this one.
add_dependencies(unit_tests option_docs)
add_test(NAME option_docs_are_current
         COMMAND sh -c "'$<TARGET_FILE:option_docs>' | diff '${PROJECT_SOURCE_DIR}/docs/options.md' -")
