kscope_test_program(runner_tests
  allocation_test.cpp
  axis_test.cpp
  cpu_kernel_test.cpp
  lowering_test.cpp
  roofline_test.cpp
  sampling_test.cpp
  sensor_test.cpp
  verify_test.cpp
  ../support/main.cpp
)
add_dependencies(runner_tests kscope_backends)
