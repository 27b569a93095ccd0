# CPack runs this on the staged files. Its own dpkg-shlibdeps step would require CUDA's libraries, or fail
# without them; the modules that link those are opened on demand, so they are left out here.
file(GLOB_RECURSE candidates ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/* ${CPACK_TEMPORARY_DIRECTORY}/usr/lib/*.so)
set(binaries)
foreach(candidate ${candidates})
  execute_process(COMMAND objdump -p ${candidate} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "NEEDED +lib(cu|nv)")
    list(APPEND binaries ${candidate})
  endif()
endforeach()

# dpkg-shlibdeps wants a source package's folder, and knows our own libraries by the DEBIAN folder above them.
set(source ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${source}/debian/control "")
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${binaries} WORKING_DIRECTORY ${source}
  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
string(REPLACE "shlibs:Depends=" "" found "${found}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${found}, ${CPACK_DEBIAN_PACKAGE_DEPENDS}")
