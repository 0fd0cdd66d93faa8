# Compiles misuse.cpp with MISUSE defined, and wants one short error that matches EXPECTED.
list(TRANSFORM INCLUDES PREPEND -I)
list(REMOVE_ITEM INCLUDES -I -I/usr/include)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDES} -D${MISUSE}
                        ${CMAKE_CURRENT_LIST_DIR}/misuse.cpp
                ERROR_VARIABLE output)
string(REGEX REPLACE "[^\n]" "" newlines "${output}")
string(LENGTH "${newlines}" lines)
if(NOT output MATCHES "${EXPECTED}" OR lines GREATER 25)
  message(FATAL_ERROR "Wanted at most 25 lines with \"${EXPECTED}\", but got ${lines}:\n${output}")
endif()
