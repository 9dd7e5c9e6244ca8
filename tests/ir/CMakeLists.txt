# Each .cl or .ll file below this folder is a test. check_ir.cpp says how to write one.
find_program(FILECHECK FileCheck PATHS "${LLVM_BINDIR}" "${LLVM_BINDIR}/../libexec/llvm" NO_DEFAULT_PATH REQUIRED)

mppasim_add_test_program(check_ir check_ir.cpp)
target_link_libraries(check_ir PRIVATE mppasim_codegen mppasim_compiler external::llvm)
target_compile_definitions(check_ir PRIVATE FILECHECK="${FILECHECK}")

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl *.ll)
foreach(file IN LISTS files)
  add_test(NAME ir/${file} COMMAND check_ir "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
endforeach()
