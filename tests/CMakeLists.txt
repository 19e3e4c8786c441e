pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c reference/*.c)
add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC ${CMAKE_SOURCE_DIR})
target_compile_definitions(support PUBLIC SOURCE_DIR="${CMAKE_SOURCE_DIR}" PROGRAM="$<TARGET_FILE:gpuqsim>")
target_compile_options(support PUBLIC -Wall -Wextra)
target_link_libraries(support PUBLIC cli PkgConfig::criterion)

# One test program for each folder: test-core-base, test-workloads, test-e2e, ...
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${tests})
  get_filename_component(folder ${source} DIRECTORY)
  string(REPLACE / - name test-${folder})
  if(NOT TARGET ${name})
    add_executable(${name})
    target_link_libraries(${name} PRIVATE support)
    add_dependencies(${name} gpuqsim)
    add_test(NAME ${name} COMMAND ${name})
    # By itself Criterion passes a leak, undefined behaviour and a run of no tests.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Sanitizer;runtime error:;Tested: 0 ")
  endif()
  target_sources(${name} PRIVATE ${source})
endforeach()
