# Compiles and runs the C++ in the README and in these pages, as one program. It reaches most of the
# library, and so also tests linbayes::compiled.
#
# A snippet with a main() is a function of its own. A page's other snippets, in order, are the body of
# one block. In coming-from.md, each code span in a table's last column is an expression too.

# Each match of the pattern's one group, between `before` and `after`. Code holds semicolons and
# brackets, so it cannot go through a list.
function(collect result text pattern before after)
  set(all "")
  while(text MATCHES "${pattern}(.*)")
    string(APPEND all "${before}${CMAKE_MATCH_1}${after}")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

set(programs "")
set(calls "")
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md *.md)
foreach(page IN LISTS pages)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  cmake_path(GET page STEM name)

  if(text MATCHES "```cpp\n([^`]*int main\\(\\)[^`]*)```")
    string(REPLACE "${CMAKE_MATCH_0}" "" text "${text}")
    string(TOLOWER "${name}_program" function)
    string(MAKE_C_IDENTIFIER ${function} function)
    string(REPLACE "int main()" "static void ${function}()" program "${CMAKE_MATCH_1}")
    string(APPEND programs "${program}")
    string(APPEND calls "${function}();\n")
  endif()

  collect(code "${text}" "```cpp\n([^`]*)```" "" "")
  if(name STREQUAL "coming-from")
    collect(cells "${text}" "\\|([^|\n]*)\\|\n" "" "")
    collect(expressions "${cells}" "`([^`]*)`" "static_cast<void>(" ");\n")
    string(APPEND code "${expressions}")
  endif()
  string(APPEND calls "{\n${code}}\n")
endforeach()

file(CONFIGURE OUTPUT snippets.cpp @ONLY CONTENT [[
@programs@
#include <linbayes/io/print.hpp>
#include <linbayes/io/serialize.hpp>
#include <linbayes/io/svg.hpp>
#include <random>
#include <sstream>
#include <vector>

int main() {
@calls@}
]])
add_executable(snippets ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(snippets PRIVATE linbayes::compiled)
# Snippets name results in order to show them.
target_compile_options(snippets PRIVATE -Wno-unused)
add_test(NAME "documentation snippets" COMMAND snippets)
