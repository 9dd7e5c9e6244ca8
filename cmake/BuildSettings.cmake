# Compiler flags and output folders that every target shares.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/llvm-version" LLVM_MAJOR)

# The engines use Clang's vector built-ins, and no older version is tested.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS LLVM_MAJOR)
  message(FATAL_ERROR "mppasim needs Clang ${LLVM_MAJOR} or later, but ${CMAKE_CXX_COMPILER} is "
          "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Configure with "
          "`cmake --fresh --preset default`, which picks clang++-${LLVM_MAJOR}.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# Asserts stay on, since the tests run this build. None may stand in an engine's inner loops.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of the time to compile a file goes into libraries' headers, which a target's files share.
option(CMAKE_UNITY_BUILD "Compile each target's files in a few batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Only inlined functions pass vectors that are wider than the host's, so their ABI is no matter.
add_compile_options(-Wno-psabi)
# Figures must be the same on every host. On AArch64 Clang would fuse products with sums.
add_compile_options(-ffp-contract=off -fsigned-char)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
include_directories("${PROJECT_SOURCE_DIR}")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, checkouts in different folders share their objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${CCACHE}")
endif()

set(MPPASIM_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(MPPASIM_SANITIZE)
  add_compile_options(-fsanitize=${MPPASIM_SANITIZE} -fno-sanitize-recover=all -O1
                      -g1 -fno-omit-frame-pointer)
  add_compile_options(-Wno-pass-failed) # Their tests keep some loops from being unrolled.
  add_link_options(-fsanitize=${MPPASIM_SANITIZE})
endif()

# mppasim_add_library(NAME [FOLDERS folder...] [PUBLIC target...] [PRIVATE target...])
#
# Builds the static library mppasim_NAME from the sources in the folders, or else in this one.
function(mppasim_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "FOLDERS;PUBLIC;PRIVATE")
  if(NOT library_FOLDERS)
    set(library_FOLDERS .)
  endif()
  list(TRANSFORM library_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${library_FOLDERS})
  add_library(mppasim_${name} STATIC ${sources})
  target_include_directories(mppasim_${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
  target_link_libraries(mppasim_${name} PUBLIC ${library_PUBLIC} PRIVATE ${library_PRIVATE})
endfunction()

# mppasim_read_files(VARIABLE FILE...) joins the files' texts, for a source that embeds them.
function(mppasim_read_files variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(joined "")
  foreach(file ${ARGN})
    file(READ "${file}" text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

# mppasim_add_to_prefix(FILES|PROGRAMS source path)
#
# Installs a file, and puts it at the same path in the build folder.
function(mppasim_add_to_prefix kind source path)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${path}" COPYONLY)
  cmake_path(GET path PARENT_PATH folder)
  install(${kind} "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${folder}")
endfunction()
