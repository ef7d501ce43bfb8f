#!/bin/sh
# Usage: in-container.sh SCRIPT [ARGUMENT...] | health
# Runs one of the scripts beside it in a compose container, with the password and the container's own address.
set -eu
here=$(dirname "$0")
REDISCLI_AUTH=$(cat "$here/password")
SELF=$(getent ahostsv4 "$(cat /etc/hostname)" | awk 'NR == 1 { print $1 }'):${PORT:-6379}
export REDISCLI_AUTH SELF

if [ "$1" = health ]; then
  redis-cli -h "${SELF%:*}" -p "${SELF##*:}" ping | grep -qx PONG
else
  script=$1
  shift
  exec sh "$here/$script" "$@"
fi
