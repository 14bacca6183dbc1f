# Whether the pinned SQLite lacks a security fix. Its source is Debian sid, whose changelog says.
# shellcheck shell=bash disable=SC2154
source scripts/lib/sources.sh
source scripts/lib/sqlite.sh

# sqlite_changes VERSION: prints the changelog of that source package, after $sqlite_reviewed.
sqlite_changes() (
    local folder
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    cd "$folder" && with_lists sid apt-get source --only-source --diff-only "sqlite3=$1" >/dev/null &&
        tar -xf ./*.debian.tar.* debian/changelog &&
        dpkg-parsechangelog --since "$sqlite_reviewed" --show-field Changes
)

# A release that mends nothing urgent does not stop the packages.
check_pinned_sqlite() {
    local newest changes urgent
    update_lists sid "deb-src $(debian_mirror) sid main"
    newest=$(newest_version sid source sqlite3) || exit
    dpkg --compare-versions "$newest" gt "$sqlite_reviewed" || return 0
    changes=$(sqlite_changes "$newest") || die "apt could not fetch the changelog of sqlite3 $newest"
    urgent=$(grep -iE 'CVE-|security|corrupt|urgency=(high|critical|emergency)' <<<"$changes") || return 0
    die "SQLite $sqlite_version is behind a security update in Debian's sqlite3 $newest;" \
        "move the pin in scripts/lib/sqlite.sh, as scripts/README.md says. The changelog has:"$'\n'"$urgent"
}
