# Only kscope::timing needs these. No header includes SQLite's, so its run-time library is enough, and the
# bundle carries one.
find_package(SQLite3 QUIET)
if(NOT TARGET SQLite::SQLite3)
  find_library(KSCOPE_SQLITE libsqlite3.so.0 HINTS ${CMAKE_CURRENT_LIST_DIR}/../..)
  if(KSCOPE_SQLITE)
    add_library(SQLite::SQLite3 SHARED IMPORTED)
    set_property(TARGET SQLite::SQLite3 PROPERTY IMPORTED_LOCATION ${KSCOPE_SQLITE})
  endif()
endif()
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
elseif(NOT TARGET Threads::Threads)  # FindThreads refuses a project that has CUDA alone.
  add_library(Threads::Threads INTERFACE IMPORTED)
  set_property(TARGET Threads::Threads PROPERTY INTERFACE_LINK_LIBRARIES pthread)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/KernelscopeTargets.cmake)

# The headers are C++20 in .cu files too, and CMake learnt nvcc's flag for that only in 3.25.2.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set_property(TARGET kscope::bench PROPERTY INTERFACE_COMPILE_OPTIONS
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;--expt-relaxed-constexpr>")
