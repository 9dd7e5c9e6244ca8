# The compilers that the presets use: those of the LLVM that the product is built on.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/llvm-version" llvm_version)

if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/bin/llvm-spirv-${llvm_version}")
  set(MPPASIM_IN_CONDA ON)
  set(CMAKE_C_COMPILER "$ENV{CONDA_PREFIX}/bin/clang" CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER "$ENV{CONDA_PREFIX}/bin/clang++" CACHE FILEPATH "")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
  # An installation must find conda's libraries too.
  set(CMAKE_INSTALL_RPATH "$ENV{CONDA_PREFIX}/lib")
else()
  set(CMAKE_C_COMPILER clang-${llvm_version} CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER clang++-${llvm_version} CACHE FILEPATH "")
endif()
