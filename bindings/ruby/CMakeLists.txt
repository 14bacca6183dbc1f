set(MEMPIN_RUBY_GENERATED "" CACHE FILEPATH "The Ruby extension's C, if SWIG has already made it")
find_program(MEMPIN_RUBY_PROGRAM ruby REQUIRED)

execute_process(
  COMMAND ${MEMPIN_RUBY_PROGRAM} -e "print RbConfig::CONFIG.values_at(*ARGV).join(';')"
          rubyhdrdir rubyarchhdrdir
  OUTPUT_VARIABLE ruby_headers COMMAND_ERROR_IS_FATAL ANY)
list(GET ruby_headers 0 main_headers)
if(NOT EXISTS ${main_headers}/ruby.h)
  message(FATAL_ERROR "mempin needs Ruby's headers. On Debian: apt-get install ruby-dev")
endif()

set(source ${MEMPIN_RUBY_GENERATED})
if(NOT source)
  find_program(MEMPIN_RUBY_SWIG swig)
  if(NOT MEMPIN_RUBY_SWIG)
    message(FATAL_ERROR "mempin needs SWIG to build from git. On Debian: apt-get install swig")
  endif()
  set(source ${PROJECT_BINARY_DIR}/ruby/native.c)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/ruby)
  add_custom_command(OUTPUT ${source}
    COMMAND ${MEMPIN_RUBY_SWIG} -ruby -Werror -module native -prefix Mempin:: -Icore/include
            -o ${source} swig/mempin.i
    DEPENDS ${PROJECT_SOURCE_DIR}/swig/mempin.i ${PROJECT_SOURCE_DIR}/core/include/mempin.h
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
endif()

# One file with the core inside, so that the gem has no second library to find.
add_library(mempin_ruby MODULE ${source})
target_include_directories(mempin_ruby SYSTEM PRIVATE ${ruby_headers})
target_compile_options(mempin_ruby PRIVATE -w)
target_link_libraries(mempin_ruby PRIVATE mempin_objects)
mempin_export(mempin_ruby Init_native ${CMAKE_CURRENT_SOURCE_DIR}/ext/exports.map)
mempin_extension(mempin_ruby)
mempin_stay_loaded(mempin_ruby)
if(APPLE)
  set_target_properties(mempin_ruby PROPERTIES SUFFIX .bundle)
endif()
set_target_properties(mempin_ruby PROPERTIES
  PREFIX "" OUTPUT_NAME native C_EXTENSIONS ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ruby/mempin)
