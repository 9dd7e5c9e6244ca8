# The libraries that the product needs. Tests and apps find their own.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context fiber)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(SQLiteCpp REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)

# llvm-config is asked directly: Debian's LLVMConfig.cmake insists on tools that we never use.
find_program(LLVM_CONFIG NAMES llvm-config-${LLVM_MAJOR} llvm-config NAMES_PER_DIR REQUIRED)
foreach(folder includedir libdir bindir)
  string(TOUPPER ${folder} variable)
  execute_process(COMMAND "${LLVM_CONFIG}" --${folder} OUTPUT_VARIABLE LLVM_${variable}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM-${LLVM_MAJOR} PATHS "${LLVM_LIBDIR}" NO_DEFAULT_PATH REQUIRED)
find_library(CLANG_LIBRARY clang-cpp PATHS "${LLVM_LIBDIR}" NO_DEFAULT_PATH REQUIRED)

add_library(external::llvm INTERFACE IMPORTED)
target_include_directories(external::llvm INTERFACE "${CMAKE_SYSROOT}${LLVM_INCLUDEDIR}")
target_link_libraries(external::llvm INTERFACE "${LLVM_LIBRARY}")

add_library(external::clang INTERFACE IMPORTED)
target_link_libraries(external::clang INTERFACE "${CLANG_LIBRARY}" external::llvm)

# Khronos's translator runs as a program of its own, so any release whose bitcode we can read will do.
find_program(SPIRV_TRANSLATOR NAMES llvm-spirv-${LLVM_MAJOR} llvm-spirv-15 llvm-spirv REQUIRED)
