#!/bin/sh
# A throwaway PostgreSQL for tests, with its data and its socket in DIR.
# usage: postgres.sh start DIR [SETTING...]   make it if it is new, start it, and print its URL
#        postgres.sh stop DIR [MODE]          stop it, as pg_ctl's fast or immediate; the data stays
#
# It trusts whoever reaches the socket, and listens on no address unless a setting such as listen_addresses=127.0.0.1
# says so. PostgreSQL will not run as root, so root runs it as nobody, who must be able to reach DIR.
set -eu
[ $# -ge 2 ] || { echo 'usage: postgres.sh start DIR [SETTING...] | stop DIR [MODE]' >&2; exit 2; }
verb=$1
mkdir -p "$2"
dir=$(cd "$2" && pwd -P)
shift 2

for bin in /usr/lib/postgresql/*/bin; do :; done
[ -x "$bin/initdb" ] || bin=$(pg_config --bindir)
as_owner() {
  [ "$(id -u)" -ne 0 ] || set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
  (cd / && exec env -i PATH=/usr/bin:/bin "$@" </dev/null 3>&-)
}

if [ "$verb" = stop ]; then
  [ ! -e "$dir/data/postmaster.pid" ] || as_owner "$bin/pg_ctl" stop --silent -D "$dir/data" -m "${1:-fast}" -t 120
  exit
fi

if [ ! -d "$dir/data" ]; then
  [ "$(id -u)" -ne 0 ] || chown nobody "$dir"
  as_owner "$bin/initdb" --no-sync --auth=trust --username=billhook --encoding=UTF8 --locale=C.UTF-8 "$dir/data" >/dev/null
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$dir'" 'fsync = off' >>"$dir/data/postgresql.conf"
fi
for setting; do echo "${setting%%=*} = '${setting#*=}'"; done >>"$dir/data/postgresql.conf"
as_owner "$bin/pg_ctl" start --silent -D "$dir/data" -l "$dir/log" -t 120 >/dev/null || { tail -n 5 "$dir/log" >&2; exit 1; }
echo "postgres://billhook@/postgres?host=$dir&port=$(sed -n 4p "$dir/data/postmaster.pid")"
