# The SQLite of every build that the scripts make, compiled once into .tools/sqlite.
# scripts/README.md says how to move the pin.
# shellcheck shell=bash disable=SC2034,SC2154
source scripts/lib/mirrors.sh

# One release in two archives, which give the same sqlite3.c. Debian drops its copy in time.
sqlite_version=3.53.4
sqlite_debian_sha256=05366adc8ee80c6b1faa71285b49d133c2121238ca58934b077fdeb95934abd4
sqlite_url=https://www.sqlite.org/2026/sqlite-autoconf-3530400.tar.gz
sqlite_url_sha256=0e9483900e92cd5de8fd48d16bf9200145a61f7fd5be542a5ac81d8a9516eb9c
# The last of Debian's revisions with no fix that we lack. -2 mends an extension that is left out.
sqlite_reviewed=3.53.4-2

# What the store can observe is as in Debian's archive, which a build from source links. Extensions,
# URIs as file names and the shared cache are left out, since nothing uses them.
sqlite_flags=(
    -O2 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
    -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
    -DHAVE_GMTIME_R -DHAVE_ISNAN -DHAVE_LOCALTIME_R -DHAVE_USLEEP
    -DSQLITE_THREADSAFE=1 -DSQLITE_SECURE_DELETE -DSQLITE_LIKE_DOESNT_MATCH_BLOBS
    -DSQLITE_OMIT_LOOKASIDE -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_SHARED_CACHE
)
[[ $OSTYPE == darwin* ]] || sqlite_flags+=(-DHAVE_FDATASYNC -DHAVE_STRCHRNUL)

# has_sha256 FILE HASH
has_sha256() {
    [[ $(sha256sum <"$1") == "$2 "* ]] && return
    say "the SQLite that arrived does not have the pinned hash, and is not used"
    return 1
}

# fetch_sqlite FILE
fetch_sqlite() {
    local mirror
    mirror=$(debian_mirror)
    if [[ -n $mirror ]] && /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root download-file \
        "${mirror}pool/main/s/sqlite3/sqlite3_$sqlite_version.orig.tar.xz" "$1" >/dev/null; then
        has_sha256 "$1" "$sqlite_debian_sha256" && return
    fi
    rm -f "$1"
    curl --fail --silent --show-error --location --connect-timeout 30 --output "$1" "$sqlite_url" &&
        has_sha256 "$1" "$sqlite_url_sha256"
}

install_sqlite() {
    local wanted="$sqlite_version $sqlite_debian_sha256 ${sqlite_flags[*]}" draft=$sqlite_home.new
    is_current "$sqlite_home/.made" "$wanted" && return
    say "compiling SQLite $sqlite_version into .tools/sqlite"
    rm -rf "$draft" && mkdir -p "$draft"/{include,lib,work}
    fetch_sqlite "$draft/work/archive" ||
        die "neither apt's mirror nor $sqlite_url gave SQLite $sqlite_version;" \
            'allow one of them, or move the pin in scripts/lib/sqlite.sh to what Debian sid has'
    (
        cd "$draft/work" && cmake -E tar xf archive && cd ./*/ || exit
        [[ -f sqlite3.c ]] || { ./configure --disable-tcl && make sqlite3.c; } >/dev/null || exit
        cc "${sqlite_flags[@]}" -w -c sqlite3.c && ar rcs "$draft/lib/libsqlite3.a" sqlite3.o &&
            cp sqlite3.h "$draft/include"
    ) || die "SQLite $sqlite_version did not compile"
    echo "$wanted" >"$draft/.made"
    rm -rf "$draft/work" "$sqlite_home" && mv "$draft" "$sqlite_home"
}
