#!/bin/sh
# Becomes a data node under Sentinel, in the role that is safe. Replicas copy whatever their primary holds, so one that
# came back empty before the sentinels had noticed would wipe them.
# Needs what start-sentinel.sh needs, and FOUNDED: a file, shared by the nodes, that says the set has run before.
set -eu
here=$(dirname "$0")
patience_seconds=15

# A frozen server accepts the connection and never answers.
ask() {
  address=$1
  shift
  redis-cli -h "${address%:*}" -p "${address##*:}" "$@" 2>/dev/null &
  asking=$!
  (sleep 1 && kill $asking) >/dev/null 2>&1 &
  timer=$!
  wait $asking 2>/dev/null || :
  kill $timer 2>/dev/null || :
}

# The address that at least two sentinels give, if there is one.
named_primary() {
  for sentinel in $SENTINELS; do
    ask "$sentinel" sentinel get-master-addr-by-name seckill | paste -s -d : -
  done | grep -E '^[0-9.]+:[0-9]+$' | sort | uniq -d
}

is_alone() {
  for node in $DATA_NODES; do
    [ "$node" = "$SELF" ] || [ -z "$(ask "$node" ping)" ] || return 1
  done
}

has_files() { [ -n "$(find . -name 'appendonly.aof*' -size +0 -type f)" ]; }
is_out_of_patience() { [ $(($(date +%s) - began)) -ge $patience_seconds ]; }

lead() {
  : >>"$FOUNDED"
  exec sh "$here/start-node.sh" data
}

began=$(date +%s)
echo 'Asking the sentinels for a role. A primary that went down waits until a replica has taken over.'
while :; do
  primary=$(named_primary)
  if [ "$primary" = "$SELF" ]; then
    [ -e "$FOUNDED" ] || lead
    # With the replicas up, a failover may be under way: lead again only when it is plain that none is coming.
    if has_files && { is_alone || is_out_of_patience; }; then lead; fi
  elif [ -n "$primary" ]; then
    # These files may be stale. Staying down until the primary is up keeps them from being promoted over its own.
    if ask "$primary" role | grep -qx master || { has_files && is_out_of_patience; }; then
      exec sh "$here/start-node.sh" data "replicaof ${primary%:*} ${primary##*:}"
    fi
  fi
  sleep 0.1
done
