foreach(example IN ITEMS
        bandit last_layer model_check optimisation polynomials quickstart relevant_inputs two_outputs)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE linbayes::linbayes)
  add_test(NAME "example: ${example}" COMMAND ${example})
endforeach()
