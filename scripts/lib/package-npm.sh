# The npm tarball.
# shellcheck shell=bash
source scripts/lib/edge.sh

# package_npm PREBUILT_FOLDER OUT_FOLDER
# Only the folder in prebuilds/ differs between platforms, so a release can merge their tarballs.
package_npm() (
    set -euo pipefail
    local prebuilt=$1 out=$2 stage folder
    mkdir -p "$out"
    out=$(cd "$out" && pwd)
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT

    cp package.json README.md LICENSE "$stage"
    # Compiled afresh, so that nothing of a deleted source is shipped.
    node_modules/.bin/tsc -p bindings/node --outDir "$stage/bindings/node/dist" \
        --incremental false --tsBuildInfoFile null
    # It needs Debian's toolchain. A release takes it from the Linux tarballs.
    if [[ $OSTYPE != darwin* ]]; then
        build_edge "$stage/bindings/node/edge"
        check_bundled build-wasm/bundled
    fi
    folder=$(bindings/node/add-prebuild "$prebuilt" "$stage")
    cp "$prebuilt"/{libcsv.so.3,THIRD-PARTY-LICENSES} "$folder"

    cd "$stage"
    # What builds from source stays behind, so that installing the tarball runs nothing.
    npm pkg delete scripts devDependencies --loglevel=error
    rm -f "$out"/mempin-*.tgz
    npm pack --pack-destination "$out" --loglevel=error >/dev/null
)
