# The build that the packages carry: every library inside it or beside it, and no need of a glibc after 2.28.
# shellcheck shell=bash disable=SC2154
source scripts/lib/sources.sh
source scripts/lib/sqlite-updates.sh

toolchain_home=$root/.tools/toolchain
archives_home=$root/.tools/standalone

# Debian's own archives serve as they are. jansson's is not position-independent, and curl's needs
# Kerberos, so those two are compiled.
debian_packages=(libssl-dev zlib1g-dev libsodium-dev libstemmer-dev libutf8proc-dev)
debian_sources=(curl jansson)
# libcsv is under the LGPL, so it stays a file of its own, which a user can replace.
debian_shared=(libcsv-dev libcsv3)

# A compiler's own support libraries need the glibc that it was built for, so Debian's will not do.
choose_toolchain() {
    local platform=linux-64
    [[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
    toolchain=$toolchain_home/bin/$(uname -m)-conda-linux-gnu
    if [[ ! -x $toolchain-g++ ]]; then
        command -v micromamba >/dev/null ||
            die 'the packages are built with a compiler from conda-forge; please install micromamba'
        say 'installing GCC and the libraries of glibc 2.28 into .tools/toolchain'
        micromamba create --quiet --yes --prefix "$toolchain_home" --override-channels \
            --channel conda-forge "gxx_impl_$platform=12" "sysroot_$platform=2.28"
    fi
    # These only add the toolchain's folder to every program's search path.
    rm -f "$toolchain_home"/lib/gcc/*/*/specs
    compilers=("CMAKE_C_COMPILER=$toolchain-gcc" "CMAKE_CXX_COMPILER=$toolchain-g++")
}

copy_from_debian() {
    local name triplet
    triplet=$(cc -print-multiarch)
    mkdir -p "$archives_home"/{lib,include}
    for name in "${debian_packages[@]}"; do
        cp "$sources_home/$name/usr/lib/$triplet"/*.a "$archives_home/lib"
        cp -r "$sources_home/$name"/usr/include/* "$archives_home/include"
    done
    mv "$archives_home/include/$triplet"/openssl/* "$archives_home/include/openssl"
    cp "$sources_home/libcsv-dev/usr/include/csv.h" "$archives_home/include"
    cp -L "$sources_home/libcsv3/usr/lib/$triplet/libcsv.so.3" "$archives_home"
    # Only its header: the program loads the system's library.
    cp /usr/include/microhttpd.h "$archives_home/include"
}

# compile_source NAME SETTING...
compile_source() {
    local folder=$archives_home/build-$1 settings=("${compilers[@]}" "${@:2}")
    say "compiling $1"
    cmake -S "$sources_home/$1" -B "$folder" -G Ninja --log-level=ERROR -Wno-dev --no-warn-unused-cli \
        "${settings[@]/#/-D}" -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
        -DCMAKE_C_FLAGS='-w -ffunction-sections -fdata-sections -fstack-protector-strong' \
        -DCMAKE_PREFIX_PATH="$archives_home" -DCMAKE_INSTALL_PREFIX="$archives_home" \
        -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER >/dev/null
    compile "$folder" install
    rm -r "$folder"
}

make_archives() {
    local packages wanted stamp=$archives_home/.made
    fetch_newest binary "${debian_packages[@]}" "${debian_shared[@]}"
    fetch_newest source "${debian_sources[@]}"
    packages=$(describe_packages "${debian_packages[@]}" "${debian_shared[@]}" "${debian_sources[@]}")
    wanted=$(cat - "${BASH_SOURCE[0]}" <<<"$packages" | cksum)
    is_current "$stamp" "$wanted" && return
    rm -rf "$archives_home"
    copy_from_debian
    compile_source jansson JANSSON_BUILD_DOCS=OFF JANSSON_EXAMPLES=OFF JANSSON_WITHOUT_TESTS=ON
    compile_source curl HTTP_ONLY=ON BUILD_SHARED_LIBS=OFF BUILD_CURL_EXE=OFF BUILD_TESTING=OFF \
        CURL_USE_OPENSSL=ON OPENSSL_USE_STATIC_LIBS=ON "OPENSSL_ROOT_DIR=$archives_home" \
        CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON CURL_USE_LIBSSH2=OFF CURL_USE_LIBPSL=OFF \
        USE_LIBIDN2=OFF CURL_DISABLE_COOKIES=ON CURL_CA_BUNDLE=none CURL_CA_PATH=none
    echo "$packages" >"$archives_home/bundled"
    echo "$wanted" >"$stamp"
}

write_licences() {
    local package
    echo "mempin's prebuilt files hold these libraries, each under its own licence."
    for package in curl/COPYING jansson/LICENSE; do
        printf '\n==== %s\n\n' "${package%/*}" && cat "$sources_home/$package"
    done
    # libstemmer-dev has only a link to its licence.
    fetch_newest binary libstemmer0d
    for package in "${debian_packages[@]/libstemmer-dev/libstemmer0d}" libcsv3; do
        printf '\n==== %s\n\n' "${package%-dev}"
        cat "$sources_home/$package/usr/share/doc/$package/copyright"
    done
    printf '\n==== sqlite\n\nSQLite is in the public domain.\n'
    printf '\n==== node-addon-api\n\n' && cat node_modules/node-addon-api/LICENSE.md
    printf '\n==== The Apache License 2.0, of OpenSSL\n\n' && cat /usr/share/common-licenses/Apache-2.0
    printf '\n==== The LGPL 2.1, of libcsv\n\n' && cat /usr/share/common-licenses/LGPL-2.1
}

# build_standalone FOLDER
build_standalone() {
    [[ $OSTYPE != darwin* ]] || { build_standalone_on_macos "$1"; return; }
    local slim='-Wl,--gc-sections,--as-needed,-z,relro,-z,now -s -static-libgcc -static-libstdc++'
    check_pinned_sqlite
    choose_toolchain
    make_archives
    check_bundled "$archives_home/bundled"
    # Python's headers include one by its path under /usr/include.
    configure "$1" CMAKE_BUILD_TYPE=Release "${compilers[@]}" "MEMPIN_STANDALONE=$archives_home" \
        MEMPIN_NODE=ON MEMPIN_PYTHON=ON MEMPIN_RUBY=ON \
        'CMAKE_C_FLAGS=-fstack-protector-strong -D_FORTIFY_SOURCE=2 -idirafter /usr/include' \
        "CMAKE_EXE_LINKER_FLAGS=$slim" "CMAKE_SHARED_LINKER_FLAGS=$slim" \
        "CMAKE_MODULE_LINKER_FLAGS=$slim -Wl,--exclude-libs,ALL"
    compile "$1"
    cp "$archives_home/libcsv.so.3" "$1"
    write_licences >"$1/THIRD-PARTY-LICENSES"
}
