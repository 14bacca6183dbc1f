# The source gem, and this platform's gem, which is the same with the prebuilt library and program.
# shellcheck shell=bash disable=SC2154

# package_ruby PREBUILT_FOLDER OUT_FOLDER
package_ruby() (
    set -eo pipefail
    local prebuilt out stage
    mkdir -p "$2"
    prebuilt=$(realpath "$1") out=$(realpath "$2") stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    rm -f "$out"/mempin-*.gem

    cd "$root"
    ruby -e 'puts Gem::Specification.load("mempin.gemspec").files' |
        xargs -d '\n' cp --parents -t "$stage" mempin.gemspec bindings/ruby/exe/mempin
    cd "$stage"
    cp "$prebuilt/ruby/native.c" bindings/ruby/ext
    gem build --quiet mempin.gemspec >/dev/null

    mkdir prebuilt
    cp "$prebuilt"/{libmempin.so.0,libcsv.so.3,mempin} prebuilt
    cp "$prebuilt/THIRD-PARTY-LICENSES" .
    gem build --quiet mempin.gemspec >/dev/null
    mv mempin-*.gem "$out"
)
