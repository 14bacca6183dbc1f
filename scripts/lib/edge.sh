# The edge build: the core as WebAssembly, and the package's modules with none of Node's.
# shellcheck shell=bash disable=SC2154
source scripts/lib/sources.sh

build_wasm() {
    local version packages
    version=$(node -p 'require("./package.json").version')
    fetch_newest source jansson libsodium utf8proc
    fetch_newest binary wasi-libc
    packages=$(describe_packages jansson libsodium utf8proc wasi-libc) || return
    # Unpacked files keep their dates, so Ninja would not see an update.
    if ! is_current build-wasm/bundled "$packages" ||
        ! grep -qsFx "CMAKE_HOME_DIRECTORY:INTERNAL=$root/core/wasm" build-wasm/CMakeCache.txt; then
        rm -rf build-wasm && mkdir build-wasm && echo "$packages" >build-wasm/bundled || return
    fi
    # Flags in the environment are meant for the native compiler.
    CFLAGS='' LDFLAGS='' cmake -S core/wasm -B build-wasm -G Ninja --log-level=WARNING \
        "-DMEMPIN_SOURCES=$sources_home" "-DCMAKE_SYSROOT=$sources_home/wasi-libc/usr" \
        "-DMEMPIN_VERSION=$version" >/dev/null && compile build-wasm
}

write_wasm_licences() {
    local file
    echo 'mempin.wasm holds these libraries, each under its own licence.'
    for file in jansson/LICENSE libsodium/LICENSE utf8proc/LICENSE.md; do
        printf '\n==== %s\n\n' "${file%/*}" && cat "$sources_home/$file"
    done
    printf '\n==== wasi-libc\n\n' && cat "$sources_home/wasi-libc/usr/share/doc/wasi-libc/copyright"
}

# build_edge FOLDER: fills FOLDER, which the package has as bindings/node/edge.
build_edge() {
    local out=$1 files file name
    build_wasm && rm -rf "$out" || return
    node_modules/.bin/tsc -p bindings/node/tsconfig.edge.json --outDir "$out" || return
    # NAME.edge.ts takes the place of NAME.ts. In a CommonJS package, a module needs an .mjs name.
    files=$(find "$out" -type f ! -name '*.edge.*' && find "$out" -name '*.edge.*')
    while IFS= read -r file; do
        name=${file#"$out"}
        name=${name/.edge./.}
        sed -E "s/(['\"]\.[^'\"]*)\.js(['\"])/\1.mjs\2/g" "$file" >"$out${name%.*}.m${name##*.}" &&
            rm "$file" || return
    done <<<"$files"
    install -m 644 build-wasm/mempin.wasm "$out" &&
        printf "export default '%s';\n" "$(base64 -w 0 "$out/mempin.wasm")" >"$out/mempin.base64.mjs" &&
        write_wasm_licences >"$out/THIRD-PARTY-LICENSES"
}
