# The presets become the initialisers of an array in device_file.cpp. The first is the default.
set(preset_list "")
foreach(preset mppa256 mppa256-wide mppa256-k1 coolidge coolidge-ace keystone2)
  mppasim_read_files(text presets/${preset}.toml)
  string(APPEND preset_list "Preset{\"${preset}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/presets.inc CONTENT "@preset_list@" @ONLY)

mppasim_add_library(config PUBLIC mppasim_support PRIVATE tomlplusplus::tomlplusplus)
