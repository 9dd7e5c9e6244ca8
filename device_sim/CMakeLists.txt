# In the order of tools/layers.txt.
foreach(layer support config model abi results codegen exec check replay trace)
  add_subdirectory(${layer})
endforeach()
