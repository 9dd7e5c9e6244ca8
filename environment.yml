# What tools/demo.sh and tools/test.sh need, from conda-forge, for hosts that aren't Debian.
#   conda env create -f environment.yml && conda activate mppasim
name: mppasim
channels: [conda-forge, nodefaults]
dependencies:
  # The number is that of cmake/llvm-version. Clang's packages follow LLVM's.
  - llvmdev=19
  - llvm-spirv-19
  - clangdev
  - clangxx

  # Build tools. npm brings Chart.js, which conda-forge lacks.
  - ccache
  - cmake
  - gcc=14
  - gxx=14
  - jq
  - make
  - ninja
  - nodejs
  - pkg-config

  # The product's libraries
  - cereal
  - clhpp
  - cli11
  - fmt
  - icu
  - libboost-devel
  - libsndfile
  - nlohmann_json
  - ocl-icd
  - opencl-headers
  - openssl
  - sleef
  - sqlitecpp
  - tomlplusplus
  - xxhash
  - zlib

  # Tests. Those that need a browser or Debian's tools are skipped without them.
  - clinfo
  - gdb
  - gmock
  - groff
  - gtest
  - pandas
  - parallel
  - pocl=3.1 # The reference for results. 7.1 crashes on some of the random kernels, and gets others wrong.
  - pyopencl
  - pytest
  - python-build
  - rapidcheck
  - setuptools
  - spirv-tools
