mppasim_add_library(codegen FOLDERS . check debug lockstep lower
                    PUBLIC mppasim_abi PRIVATE external::llvm PkgConfig::SLEEF ${CMAKE_DL_LIBS})
