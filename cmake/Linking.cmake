# What GNU's linker and Apple's say in different ways.
if(APPLE)
  set(MEMPIN_ORIGIN @loader_path)
else()
  set(MEMPIN_ORIGIN $ORIGIN)
endif()

# Exports only the symbols that match `pattern`, which the version script `map` must match too.
function(mempin_export target pattern map)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${pattern})
  else()
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--version-script=${map})
  endif()
endfunction()

# A Node worker that ends would otherwise unload the code under the library's threads.
# Apple's linker has no such option, so there api/process.c asks the loader.
function(mempin_stay_loaded target)
  if(NOT APPLE)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
endfunction()

# An extension takes its language's functions from the program that loads it.
function(mempin_extension target)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-undefined,dynamic_lookup)
  endif()
endfunction()
