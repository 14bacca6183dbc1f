# The mirrors that this system's apt uses.
# shellcheck shell=bash

debian_codename() {
    . /etc/os-release && echo "${VERSION_CODENAME-}"
}

# Prints "ADDRESS SUITE" for this system's release, and for its updates. Nothing, without apt.
debian_suites() {
    command -v apt-get >/dev/null || return 0
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' | awk -v suite="^$(debian_codename)(-security|-updates)?$" \
        '$2 ~ suite && $3 == "main" && !seen[$2]++ { print $1, $2 }'
}

# Prints the address of the release's own mirror, which has sid too.
debian_mirror() {
    debian_suites | awk '$2 !~ /-/ { print $1 }'
}
