# Only kscope::timing needs these.
find_package(SQLite3 QUIET)
find_package(Threads QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/KernelscopeTargets.cmake)

# The headers are C++20 in .cu files too, and CMake learnt nvcc's flag for that only in 3.25.2.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set_property(TARGET kscope::bench PROPERTY INTERFACE_COMPILE_OPTIONS
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;--expt-relaxed-constexpr>")
