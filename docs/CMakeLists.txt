# Compiles and runs the C++ in the README and in these pages. The README's snippet is a program. A
# page's snippets, in order, are the body of one function. They reach most of the library, and so
# also test linbayes::compiled.

function(read_snippets page result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} rest)
  set(code "")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND code "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  set(${result} "${code}" PARENT_SCOPE)
endfunction()

read_snippets(${PROJECT_SOURCE_DIR}/README.md readme)
string(REPLACE "int main()" "static void readme()" source "${readme}")
string(APPEND source "#include <linbayes/io/print.hpp>\n#include <linbayes/io/serialize.hpp>\n#include <linbayes/io/svg.hpp>\n#include <random>\n#include <vector>\n")
set(calls "readme();\n")

file(GLOB pages CONFIGURE_DEPENDS *.md)
foreach(page IN LISTS pages)
  read_snippets(${page} code)
  string(APPEND calls "{\n${code}}\n")
endforeach()

file(CONFIGURE OUTPUT snippets.cpp CONTENT "@source@\nint main() {\n@calls@}\n" @ONLY)
add_executable(snippets ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(snippets PRIVATE linbayes::compiled)
# Snippets name results in order to show them.
target_compile_options(snippets PRIVATE -Wno-unused)
add_test(NAME "documentation snippets" COMMAND snippets)
