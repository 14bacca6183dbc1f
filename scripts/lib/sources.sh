# Other projects' sources, with Debian's security patches. None of them is committed.
# shellcheck shell=bash disable=SC2154

sources_home=$root/.tools/sources

# apt, on the source lists of this system's own mirrors, and with no change to the system.
apt_for_sources() {
    local state=$sources_home/.apt
    local options=(-qq -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state" -o APT::Sandbox::User=root)
    if [[ ! -f $state/is-listed ]]; then
        mkdir -p "$state/lists/partial"
        # shellcheck disable=SC2016
        apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
            'Identifier: Packages' | grep " $(. /etc/os-release && echo "$VERSION_CODENAME")\(-security\|-updates\)\? " |
            sort -u >"$state/sources.list"
        apt-get "${options[@]}" update && touch "$state/is-listed" || return
    fi
    apt-get "${options[@]}" "$@"
}

# debian_source NAME[/SUITE]: unpacks that source package into .tools/sources/NAME, unless it is there.
debian_source() {
    local folder=$sources_home/${1%/*}
    [[ -d $folder ]] && return
    command -v dpkg-source >/dev/null || die "the source of $1 comes from Debian; please install dpkg-dev"
    say "fetching Debian's source of $1 into .tools/sources"
    rm -rf "$folder.new" && mkdir -p "$folder.new"
    (cd "$folder.new" && apt_for_sources source --only-source "$1" >/dev/null) ||
        die "apt could not fetch the source of $1"
    mv "$folder.new"/*/ "$folder" && rm -r "$folder.new"
}
