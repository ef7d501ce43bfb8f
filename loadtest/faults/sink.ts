import { until } from '../../infra/until.js';
import { copiedOrders } from '../chaos/sink-table.js';
import { killAndRestart, type Fault } from './fault.js';

export const killSink: Fault = {
  name: 'kill-sink',
  summary: 'kill -9 of the order sink while it copies the sale. Its table must still equal the order list.',
  condition: 'replicas',
  load: 'flow',
  needsSink: true,
  async strike(scene) {
    const { cluster, sale } = scene;
    await until('the sink to copy an order', async () => (await copiedOrders(cluster, sale)).length > 0);
    await killAndRestart(scene, cluster.processes('sink')[0]!);
  },
};
