# linbayes::compiled builds the core once, with the project's own compiler and flags, and only if
# something links to it. Used by the build and by the installed package.

add_library(linbayes_compiled STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/compiled.cpp)
add_library(linbayes::compiled ALIAS linbayes_compiled)
target_link_libraries(linbayes_compiled PUBLIC linbayes::linbayes)
target_compile_definitions(linbayes_compiled INTERFACE LINBAYES_COMPILED PRIVATE LINBAYES_COMPILING)
set_target_properties(linbayes_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME compiled
                                                   CXX_SCAN_FOR_MODULES OFF)

# So that a consumer can export a target that links it. The package builds it anew wherever it is found.
install(TARGETS linbayes_compiled EXPORT linbayesCompiled
        ARCHIVE DESTINATION lib COMPONENT linbayes_compiled EXCLUDE_FROM_ALL)
install(EXPORT linbayesCompiled NAMESPACE linbayes:: DESTINATION share/linbayes
        COMPONENT linbayes_compiled EXCLUDE_FROM_ALL)
export(EXPORT linbayesCompiled NAMESPACE linbayes:: FILE linbayesCompiled.cmake)
