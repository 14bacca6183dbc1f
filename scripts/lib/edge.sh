# The edge build: the core as WebAssembly, and the package's modules with none of Node's.
# shellcheck shell=bash disable=SC2154
source scripts/lib/sources.sh

build_wasm() {
    local version
    version=$(node -p 'require("./package.json").version')
    # Only libsodium's hashes are used, so the release's copy will do: not every mirror carries
    # the sources of its security updates.
    debian_source jansson && debian_source utf8proc &&
        debian_source "libsodium/$(. /etc/os-release && echo "$VERSION_CODENAME")" || return
    grep -qsFx "CMAKE_HOME_DIRECTORY:INTERNAL=$root/core/wasm" build-wasm/CMakeCache.txt ||
        rm -rf build-wasm
    # Flags in the environment are meant for the native compiler.
    CFLAGS='' LDFLAGS='' cmake -S core/wasm -B build-wasm -G Ninja --log-level=WARNING \
        "-DMEMPIN_SOURCES=$sources_home" "-DMEMPIN_VERSION=$version" >/dev/null && compile build-wasm
}

write_wasm_licences() {
    local file
    echo 'mempin.wasm holds these libraries, each under its own licence.'
    for file in jansson/LICENSE libsodium/LICENSE utf8proc/LICENSE.md; do
        printf '\n==== %s\n\n' "${file%/*}" && cat "$sources_home/$file"
    done
    printf '\n==== wasi-libc\n\n' && cat /usr/share/doc/wasi-libc/copyright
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
