# macOS, where Homebrew takes the place of apt. common.sh sources this there.
# shellcheck shell=bash disable=SC2154

((BASH_VERSINFO[0] >= 5)) || die 'these scripts need a newer bash: brew install bash'
homebrew=$(brew --prefix) || die 'on macOS these scripts need Homebrew'
homebrew_libraries=(jansson libsodium snowball utf8proc)
homebrew_tools=(cmake coreutils findutils libcsv libmicrohttpd ninja node python ruby)

# Homebrew keeps these out of sight, since macOS has older ones of its own.
export PATH=$homebrew/opt/ruby/bin:$homebrew/opt/coreutils/libexec/gnubin:$homebrew/opt/findutils/libexec/gnubin:$PATH
export CMAKE_PREFIX_PATH=$homebrew${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
# Homebrew's archives are built for the system at hand, and for no older one.
MACOSX_DEPLOYMENT_TARGET=$(sw_vers -productVersion | cut -d . -f 1).0
export MACOSX_DEPLOYMENT_TARGET

install_homebrew_packages() {
    local name missing=()
    for name in "${homebrew_libraries[@]}" "${homebrew_tools[@]}"; do
        [[ -d $homebrew/opt/$name ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    say "installing with Homebrew: ${missing[*]}"
    brew install --quiet "${missing[@]}"
    hash -r
}

update_homebrew_libraries() {
    local behind
    brew update --quiet
    brew upgrade --quiet --formula "${homebrew_libraries[@]}"
    # Given names, it fails if it lists any.
    behind=$(brew outdated --formula --quiet "${homebrew_libraries[@]}") ||
        die "a bundled library is behind Homebrew's: $behind; unpin it, and run brew upgrade"
}

# build_standalone_on_macos FOLDER. libcurl is the system's own, which every Mac has.
# The pinned SQLite is checked where there is apt, which a release always includes.
build_standalone_on_macos() {
    local name
    update_homebrew_libraries
    rm -rf "$archives_home" && mkdir -p "$archives_home"/{lib,include}
    for name in "${homebrew_libraries[@]}"; do
        cp "$homebrew/opt/$name"/lib/*.a "$archives_home/lib"
        cp -R "$homebrew/opt/$name"/include/* "$archives_home/include"
    done
    cp -R "$homebrew/opt/libmicrohttpd/include/microhttpd.h" "$homebrew/opt/libcsv/include/csv.h" \
        "$(xcrun --show-sdk-path)/usr/include/curl" "$archives_home/include"
    configure "$1" CMAKE_BUILD_TYPE=Release "MEMPIN_STANDALONE=$archives_home" \
        MEMPIN_NODE=ON MEMPIN_PYTHON=ON MEMPIN_RUBY=ON
    compile "$1"
    install -m 644 "$homebrew/opt/libcsv/lib/libcsv.3.dylib" "$1/libcsv.so.3"
    {
        echo "mempin's prebuilt files hold these libraries, each under its own licence."
        printf '\n==== sqlite\n\nSQLite is in the public domain.\n'
        for name in jansson libcsv libsodium snowball utf8proc; do
            printf '\n==== %s\n\n' "$name"
            find "$homebrew/opt/$name/" -maxdepth 1 \( -name 'LICENSE*' -o -name 'COPYING*' \) \
                -exec cat {} + | grep '' || die "Homebrew's $name has no licence file"
        done
        printf '\n==== node-addon-api\n\n' && cat node_modules/node-addon-api/LICENSE.md
    } >"$1/THIRD-PARTY-LICENSES"
}
