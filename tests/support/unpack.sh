# shellcheck shell=sh
# For scripts that unpack Debian's packages into a cache, without installing them.

# Root's tests run servers as nobody, who cannot read root's home. imap_servers.py looks here.
if [ "$(id -u)" = 0 ]; then cache=/var/cache; else cache=${XDG_CACHE_HOME:-$HOME/.cache}; fi
cache=$cache/gitbox-filter-tests

# Enters a scratch directory, whose root/ is to become the directory $1.
begin_unpacking() {
    target=$1
    echo "Unpacking into $target"
    umask 022
    mkdir -p "$cache"
    work=$(mktemp -d "$target.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    chmod 755 "$work"
    cd "$work" || exit
    mkdir -p lists/partial cache/archives/partial root
}

# Package lists of our own need no root, and a fresh machine has none.
apt() {
    apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

unpack_downloads() {
    for package in ./*.deb; do
        dpkg -x "$package" root
    done
}

# In one step, so that no test finds half of it. Another run may have come first.
end_unpacking() {
    mv -T root "$target" 2>/dev/null || [ -d "$target" ]
}
