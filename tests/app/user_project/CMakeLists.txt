# A user's project, which takes Kernelscope from KERNELSCOPE_URL if that is set, else from an installation.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

function(own_settings into)
  get_directory_property(options COMPILE_OPTIONS)
  set(${into} "${options}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|${CMAKE_PROJECT_VERSION}|\
${CMAKE_EXPORT_COMPILE_COMMANDS}|${CMAKE_CUDA_ARCHITECTURES}|${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" PARENT_SCOPE)
endfunction()

own_settings(before)
if(KERNELSCOPE_URL)
  include(FetchContent)
  FetchContent_Declare(Kernelscope GIT_REPOSITORY ${KERNELSCOPE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Kernelscope)
  if(TARGET kscope_core)
    message(FATAL_ERROR "More than kscope::timing would be built")
  endif()
else()
  find_package(Kernelscope 0.1 REQUIRED)
endif()
own_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Kernelscope changed this project's settings from ${before} to ${after}")
endif()

add_executable(step step.cpp)
target_link_libraries(step PRIVATE kscope::timing)
install(TARGETS step)
