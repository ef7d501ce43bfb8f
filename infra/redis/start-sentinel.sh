#!/bin/sh
# Becomes a sentinel in the working directory. Needs REDISCLI_AUTH, SELF, and the lists DATA_NODES and SENTINELS.
# Addresses may differ from one start to the next, so all that is carried over is which node leads, and the epochs.
set -eu
umask 077

position=1
epochs=''
if [ -f sentinel.conf ]; then
  last=$(awk '$2 == "monitor" { print $4 ":" $5 }' sentinel.conf)
  position=$(awk -v last="$last" '$2 == "data-node" && $4 == last { print $3 }' sentinel.conf)
  epochs=$(grep -E '^sentinel (config|leader|current)-epoch ' sentinel.conf || :)
fi
primary=$(echo "$DATA_NODES" | cut -d ' ' -f "$position")

# Told of each other and of the replicas, sentinels can fail over at once; discovery would take up to 10 s.
{
  cat <<CONF
bind ${SELF%:*}
port ${SELF##*:}
requirepass "$REDISCLI_AUTH"
sentinel monitor seckill ${primary%:*} ${primary##*:} 2
sentinel auth-pass seckill "$REDISCLI_AUTH"
sentinel down-after-milliseconds seckill 2000
sentinel failover-timeout seckill 2000
sentinel parallel-syncs seckill 2
$epochs
CONF
  count=0
  for node in $DATA_NODES; do
    count=$((count + 1))
    echo "# data-node $count $node"
    [ "$node" = "$primary" ] || echo "sentinel known-replica seckill ${node%:*} ${node##*:}"
  done
  count=0
  for sentinel in $SENTINELS; do
    count=$((count + 1))
    id=$(printf '%040d' $count)
    if [ "$sentinel" = "$SELF" ]; then
      echo "sentinel myid $id"
    else
      echo "sentinel known-sentinel seckill ${sentinel%:*} ${sentinel##*:} $id"
    fi
  done
} >sentinel.conf.new
mv sentinel.conf.new sentinel.conf
exec redis-server sentinel.conf --sentinel
