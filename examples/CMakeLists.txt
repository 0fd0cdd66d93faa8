foreach(example IN ITEMS
        bandit forecast groups last_layer model_check optimisation polynomials quickstart
        relevant_inputs sensor stream two_outputs)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE linbayes::compiled)
  add_test(NAME "example: ${example}" COMMAND ${example})
endforeach()

if(LINBAYES_WITH_ALL_TOOLS)
  add_executable(mpi_fit mpi_fit.cpp)
  target_link_libraries(mpi_fit PRIVATE linbayes::linbayes MPI::MPI_CXX)
  add_test(NAME "example: mpi_fit" COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:mpi_fit>)
endif()
