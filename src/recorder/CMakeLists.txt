# The preloaded library. It runs inside other people's programs, so it takes none of the project's build flags: it is
# always optimised, never instrumented, and linked with glibc alone.

set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")

function(gpucore_add_recorder target)
  set(directory ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(${target} MODULE ${ARGN} ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SKIP_BUILD_RPATH ON INTERPROCEDURAL_OPTIMIZATION OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  # With SLP vectorization, wide loads of the fields that were just stored one by one would stall.
  target_compile_options(${target} PRIVATE -O2 -Wall -Wextra -Wshadow $<$<BOOL:${GPUCORE_WERROR}>:-Werror>
    -Wno-missing-field-initializers -U_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE -fno-lto -fno-plt -fno-tree-slp-vectorize
    -fno-exceptions -fno-rtti -fno-strict-aliasing -fasynchronous-unwind-tables -ftls-model=initial-exec
    -ffunction-sections "SHELL:-include ${directory}/support/glibc_versions.hpp")
  target_link_options(${target} PRIVATE LINKER:--gc-sections,-z,now,-z,nodelete,-z,noexecstack,--build-id)
  set_source_files_properties(${directory}/support/dynamic_linker.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS -fno-sanitize=all)
endfunction()

gpucore_add_recorder(gpucore_recorder)
set_target_properties(gpucore_recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(gpucore_recorder PRIVATE -fno-sanitize=all)
target_link_options(gpucore_recorder PRIVATE -nodefaultlibs -fno-sanitize=all LINKER:-z,defs,--strip-debug)
# glibc 2.28 has dlopen and the pthread functions in these two. Later versions install them empty, with no link name.
target_link_libraries(gpucore_recorder PRIVATE -lc -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -lgcc)

# The library's bytes are part of the program, so that a single static binary can preload it.
set(header ${CMAKE_CURRENT_BINARY_DIR}/embedded_recorder.hpp)
add_custom_command(TARGET gpucore_recorder POST_BUILD BYPRODUCTS ${header}
  COMMAND ${CMAKE_COMMAND} -Dlibrary=$<TARGET_FILE:gpucore_recorder> -Dheader=${header}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/write_embedding_header.cmake)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/io/recorder_library.cpp TARGET_DIRECTORY gpucore_library PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} OBJECT_DEPENDS ${header}
  COMPILE_OPTIONS -fno-lto)
add_dependencies(gpucore_library gpucore_recorder)
