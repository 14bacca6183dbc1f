# The sdist, and the wheel that is the sdist's Python files with the prebuilt library beside them.
# shellcheck shell=bash disable=SC2154

# package_python PREBUILT_FOLDER OUT_FOLDER
package_python() (
    set -e
    local prebuilt out stage
    mkdir -p "$2"
    prebuilt=$(realpath "$1") out=$(realpath "$2") stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    rm -f "$out"/mempin-*.{whl,tar.gz}
    local build=("$python_home/bin/python" -m build --quiet --no-isolation --skip-dependency-check
        --outdir "$out")

    "${build[@]}" --sdist "$root" >&2
    tar -xzf "$out"/mempin-*.tar.gz -C "$stage" --strip-components 1

    cp "$prebuilt/THIRD-PARTY-LICENSES" "$stage"
    mkdir "$stage/_mempin"
    cp "$prebuilt"/{libmempin.so.0,libcsv.so.3,mempin,python/_mempin/{_swig.abi3.so,mempin.h}} "$stage/_mempin"
    local system=manylinux_2_28
    [[ $OSTYPE != darwin* ]] || system=macosx_${MACOSX_DEPLOYMENT_TARGET/./_}
    _PYTHON_HOST_PLATFORM=${system}_$(uname -m) "${build[@]}" --wheel "$stage" >&2 \
        -Cwheel.cmake=false -Cwheel.platlib=true -Csdist.include='*' \
        -Cwheel.packages=bindings/python/src/mempin -Cwheel.packages=_mempin
)
