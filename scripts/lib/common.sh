# What the scripts share. Sourcing it moves to the root and puts the project's tools first on PATH.
# shellcheck shell=bash disable=SC2034

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
root=$(pwd -P)
node_home=$root/.tools/node
python_home=$root/.tools/python
sqlite_home=$root/.tools/sqlite
export PATH=$root/build:$node_home/node_modules/.bin:$python_home/bin:$PATH
# ONNX Runtime otherwise reports to its maker as it starts, before any call can stop it.
export ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1
jobs=$(getconf _NPROCESSORS_ONLN)

say() {
    printf 'mempin: %s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# Prints the comment that opens the calling script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$root/scripts/${0##*/}"
}

# fingerprint FILE...: a line that changes when any of the files does.
fingerprint() {
    cksum -- "$@" | cksum
}

# is_current STAMP VALUE: whether the step that wrote STAMP last finished with VALUE.
is_current() {
    [[ -f $1 && $(<"$1") == "$2" ]]
}

# configure FOLDER NAME=VALUE...: runs CMake, unless the folder already has these settings.
configure() {
    local folder=$1 setting stale=
    shift
    set -- "$@" "MEMPIN_SQLITE=$sqlite_home"
    [[ -f $folder/build.ninja ]] || stale=yes
    for setting; do
        grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "$folder/CMakeCache.txt" || stale=yes
    done
    # A checkout that was moved or copied holds a cache that names the old place.
    if [[ -f $folder/CMakeCache.txt ]] &&
        ! grep -qFx "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
        rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
        stale=yes
    fi
    [[ -z $stale ]] || cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING "${@/#/-D}" >&2
}

# compile FOLDER [TARGET...]: builds, with progress at a terminal and only findings elsewhere.
compile() {
    if [[ -t 2 ]]; then
        ninja -C "$@" -j "$jobs" >&2
    else
        ninja -C "$@" -j "$jobs" --quiet >&2
    fi
}

# The optimised build with its tests, which is also what clang-tidy reads.
configure_for_tests() {
    configure build CMAKE_BUILD_TYPE=Release MEMPIN_NODE=ON MEMPIN_PYTHON=ON MEMPIN_RUBY=ON MEMPIN_TESTS=ON MEMPIN_WERROR=ON
}

# Whether scripts/test has set up and built this checkout already. Its suites then leave both alone.
is_ready() {
    [[ ${READY_ROOT-} == "$root" ]]
}

# Lets any file under the root import 'mempin'. npm removes the link whenever it installs.
link_node_package() {
    [[ -e node_modules/mempin ]] || { mkdir -p node_modules && ln -sfn .. node_modules/mempin; }
}

# choose 'NAME...' [ARGUMENT...]: sets `chosen` to the arguments, or to all the names if none.
choose() {
    local names=$1 name
    shift
    for name; do
        case $name in -h | --help) usage && exit ;; esac
        [[ $name != *' '* && " $names " == *" $name "* ]] ||
            { say "'$name' is not one of: $names" && exit 2; }
    done
    read -ra chosen <<<"${*:-$names}"
}

[[ $OSTYPE != darwin* ]] || source scripts/lib/homebrew.sh
