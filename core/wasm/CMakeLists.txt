# The core as WebAssembly. A project of its own, since it has another target: scripts/lib/edge.sh.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(mempin_wasm LANGUAGES C)

set(MEMPIN_SOURCES "" CACHE PATH "Holds the sources of jansson, libsodium and utf8proc")
set(MEMPIN_VERSION "" CACHE STRING "The version of the packages")
set(CMAKE_C_STANDARD 11)
add_compile_definitions(_GNU_SOURCE NDEBUG)
add_compile_options(-Os)

set(jansson ${MEMPIN_SOURCES}/jansson/src)
set(sodium ${MEMPIN_SOURCES}/libsodium/src/libsodium)
set(utf8proc ${MEMPIN_SOURCES}/utf8proc)

set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 0)
set(json_have_atomic_builtins 0)
set(json_have_sync_builtins 0)
configure_file(${jansson}/jansson_config.h.in include/jansson_config.h)
file(CONFIGURE OUTPUT include/jansson_private_config.h CONTENT "")
configure_file(${sodium}/../../builds/msvc/version.h include/sodium/version.h COPYONLY)

file(GLOB libraries ${jansson}/*.c ${utf8proc}/utf8proc.c
  ${sodium}/crypto_generichash/crypto_generichash.c ${sodium}/crypto_generichash/blake2b/ref/*ref.c
  ${sodium}/crypto_generichash/blake2b/ref/generichash_blake2b.c
  ${sodium}/crypto_hash/sha256/cp/*.c ${sodium}/sodium/codecs.c ${sodium}/sodium/utils.c)
add_library(libraries OBJECT ${libraries})
target_include_directories(libraries SYSTEM PUBLIC
  ${PROJECT_BINARY_DIR}/include ${jansson} ${sodium}/include ${sodium}/include/sodium ${utf8proc})
target_compile_definitions(libraries PRIVATE
  CONFIGURED HAVE_STDINT_H HAVE_UNISTD_H HAVE_EXPLICIT_BZERO NATIVE_LITTLE_ENDIAN _WASI_EMULATED_SIGNAL)
target_compile_options(libraries PRIVATE -w)

set(src ${PROJECT_SOURCE_DIR}/../src)
file(GLOB sources CONFIGURE_DEPENDS *.c ${src}/../json/*.c
  ${src}/base/*.c ${src}/base/zone/*.c ${src}/call/*.c ${src}/chat/*.c ${src}/policy/*.c ${src}/tools/*.c
  ${src}/backends/*.c ${src}/backends/*/*.c ${src}/net/exchange.c ${src}/net/host.c)
list(FILTER sources EXCLUDE REGEX "/src/(backends/own/.*|base/(library|zone/(files|tzif))|call/(copy_|file_|import).*)\\.c$")

add_executable(mempin.wasm ${sources})
target_include_directories(mempin.wasm PRIVATE ${src} ${src}/..)
target_compile_definitions(mempin.wasm PRIVATE MP_VERSION="${MEMPIN_VERSION}")
# size_t has 32 bits here alone, so this is where a narrowing shows.
target_compile_options(mempin.wasm PRIVATE -Wall -Wshorten-64-to-32)
target_link_libraries(mempin.wasm PRIVATE libraries)
# With the stack first, an overflow traps and overwrites nothing.
target_link_options(mempin.wasm PRIVATE -nostartfiles
  LINKER:--no-entry,--strip-all,--stack-first,-z,stack-size=262144,--export=malloc,--export=free)
