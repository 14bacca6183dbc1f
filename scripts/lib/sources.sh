# The libraries that the packages bundle, as Debian has them today, whatever this system has
# installed. Each is a `source` or a `binary` package, unpacked in .tools/sources. None is committed.
# shellcheck shell=bash disable=SC2154
source scripts/lib/mirrors.sh

sources_home=$root/.tools/sources

# with_lists release|sid PROGRAM ARGUMENT...: a program of apt's, on lists of its own. It changes
# nothing in the system, and what the system has installed or held back does not count.
with_lists() {
    local state=$sources_home/.apt-$1
    "$2" -qq -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=- \
        -o "Dir::State::lists=$state/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$state" \
        -o Acquire::Languages=none -o APT::Sandbox::User=root "${@:3}"
}

# update_lists release|sid SOURCES: a list that cannot be brought up to date would hide an update.
update_lists() {
    mkdir -p "$sources_home/.apt-$1/lists/partial"
    echo "$2" >"$sources_home/.apt-$1/sources.list"
    with_lists "$1" apt-get update --error-on=any ||
        die "apt could not read Debian's lists, so no bundled library is known to be up to date"
}

update_release_lists() {
    [[ -z ${are_lists_fresh-} ]] || return 0
    update_lists release "$(debian_suites | awk '{ print "deb", $0, "main"; print "deb-src", $0, "main" }')"
    are_lists_fresh=yes
}

# newest_version release|sid source|binary NAME
newest_version() {
    local version newest='' index=Packages
    [[ $2 == binary ]] || index=Sources
    for version in $(with_lists "$1" apt-cache madison "$3" | awk -v i=$index '$NF == i { print $3 }'); do
        dpkg --compare-versions "$version" le "$newest" || newest=$version
    done
    [[ -n $newest ]] || die "Debian's lists have no $2 package $3"
    echo "$newest"
}

# unpack_package source|binary NAME VERSION: into a new folder of the current one.
unpack_package() {
    if [[ $1 == source ]]; then
        with_lists release apt-get source --only-source "$2=$3"
    else
        with_lists release apt-get download "$2=$3" && dpkg-deb --extract ./*.deb files
    fi >/dev/null
}

# fetch_newest source|binary NAME...: brings each .tools/sources/NAME up to date.
fetch_newest() {
    local kind=$1 name version folder
    update_release_lists
    for name in "${@:2}"; do
        folder=$sources_home/$name
        version=$(newest_version release "$kind" "$name") || exit
        ! is_current "$folder/.package" "$kind $name $version" || continue
        say "fetching Debian's $name $version into .tools/sources"
        rm -rf "$folder" "$folder.new" && mkdir "$folder.new"
        (cd "$folder.new" && unpack_package "$kind" "$name" "$version") ||
            die "apt could not fetch the $kind package $name $version"
        mv "$folder.new"/*/ "$folder" && rm -r "$folder.new" &&
            echo "$kind $name $version" >"$folder/.package" || exit
    done
}

# describe_packages NAME...: prints "KIND NAME VERSION" of each, for a build to keep as its record.
describe_packages() {
    local name
    for name; do
        cat "$sources_home/$name/.package"
    done
}

# check_bundled RECORD: fails if a build holds a library that Debian has since updated.
check_bundled() {
    local kind name version newest behind='' security
    security=$(debian_codename)-security
    [[ $(debian_suites) == *" $security"* ]] ||
        die "the bundled libraries need Debian's security updates; add $security to apt's sources"
    [[ -s $1 ]] || die "$1 does not say which libraries the build holds; delete ${1%/*}, and run again"
    update_release_lists
    while read -r kind name version; do
        newest=$(newest_version release "$kind" "$name") || exit
        dpkg --compare-versions "$version" ge "$newest" ||
            behind+="${behind:+, }$name $version (Debian has $newest)"
    done <"$1"
    [[ -z $behind ]] ||
        die "a bundled library is behind its update: $behind; delete ${1%/*}, and run scripts/package again"
}
