set(families async atomic common convert extended_async geometric image integer load_store
             math_approximate math_exact math_half relational shuffle sub_group work_group work_item)
# These have generic pointers. They are modules of their own, which OpenCL C 1.x never has to read.
set(generic_families address_space atomic coolidge enqueue load_store pipe)

find_program(DEVICE_CLANG clang PATHS "${LLVM_BINDIR}" NO_DEFAULT_PATH REQUIRED)
find_program(DEVICE_OPT opt PATHS "${LLVM_BINDIR}" NO_DEFAULT_PATH REQUIRED)

# opencl-c.h declares every overload up front, so the families can call each other in any order.
set(clang_flags
    --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h "-I${PROJECT_SOURCE_DIR}"
    -Wall -Wmissing-prototypes -Wno-bitwise-instead-of-logical -Werror
    -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -fwrapv -fno-strict-aliasing
    # Without this, Clang loads and stores a 3-vector as four elements.
    -Xclang -fpreserve-vec3-type
    -O2 -Xclang -disable-llvm-passes -emit-llvm)

# Only a clean-up: programs are optimised after the functions that they use have been inlined.
# opt has no back end for spir64 and would warn of that, so the modules are left without a target.
set(tidy "early-cse,simplifycfg,instcombine<no-verify-fixpoint>")
set(passes "always-inline,function(sroa,${tidy},${tidy}),globaldce")

set(bitcode_files "")
set(module_list "")
macro(add_device_module name family)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${family}.cl")
  set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc")
  add_custom_command(
    OUTPUT "${bitcode}"
    COMMAND "${DEVICE_CLANG}" ${clang_flags} ${ARGN} -MD -MF "${bitcode}.d" -MT "${bitcode}"
            -c "${source}" -o "${bitcode}.raw"
    COMMAND "${DEVICE_OPT}" "-passes=${passes}" -mtriple=unknown "${bitcode}.raw" -o "${bitcode}"
    DEPENDS "${source}"
    DEPFILE "${bitcode}.d"
    BYPRODUCTS "${bitcode}.raw"
    COMMENT "Building device library ${name}.bc"
    VERBATIM)
  list(APPEND bitcode_files "${bitcode}")
  string(APPEND module_list " f(${name}, \"${bitcode}\")")
endmacro()

foreach(family IN LISTS families)
  add_device_module(${family} ${family}
    -Xclang -cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue)
endforeach()
foreach(family IN LISTS generic_families)
  add_device_module(${family}_generic ${family} -D__opencl_c_named_address_space_builtins)
endforeach()

file(CONFIGURE OUTPUT bitcode_modules.h
     CONTENT "#define MPPASIM_EACH_BITCODE_MODULE(f)@module_list@\n" @ONLY)

add_library(mppasim_builtins STATIC library.cpp)
target_include_directories(mppasim_builtins PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(library.cpp PROPERTIES OBJECT_DEPENDS "${bitcode_files}")
# A compiler cache doesn't see the files that the assembler embeds, and a unity build would lose the
# dependency on them.
set_target_properties(mppasim_builtins PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
