import type { Fault } from './fault.js';
import { freezeHolder, killHolder, loseLockNode } from './holders.js';
import { clusterFailover, moveSlot } from './redis-cluster.js';
import { cutConnection, killRedis } from './redis.js';
import { killNginx, killReplica, rollingRestart } from './replicas.js';
import { failover, freezePrimary } from './sentinel.js';
import { killSink } from './sink.js';

export const faults: Fault[] = [
  killReplica,
  rollingRestart,
  freezeHolder,
  killHolder,
  killRedis,
  cutConnection,
  failover,
  freezePrimary,
  clusterFailover,
  moveSlot,
  loseLockNode,
  killNginx,
  killSink,
];
