# Writes exports.map, the functions that the installed headers mark HL_PUBLIC. Hidden visibility is not enough: GCC
# exports C++ templates and functions with target_clones regardless.

file(GLOB public_headers CONFIGURE_DEPENDS include/hoodlet/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(exports "")
foreach(header IN LISTS public_headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nHL_PUBLIC [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
  list(APPEND exports ${declarations})
endforeach()
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: @exports@; local: *; };\n" @ONLY)
