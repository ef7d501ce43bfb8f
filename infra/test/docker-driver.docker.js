import { once } from 'node:events';
import { execa } from 'execa';
import t from 'tap';
import { connectEngine } from '#dist/infra/docker/engine.js';
import { waitFor } from '../../test-support/wait-for.js';
import { skip, skipWithout } from './docker-support.js';
import { driverContract } from './driver-contract.js';

t.setTimeout(1_200_000);
driverContract(t, 'docker', { skip, skipExtras: await skipWithout('zookeeper:3.8', 'postgres:15-bookworm') });

t.test('a run that is killed with a container frozen leaves no container, network or volume', { skip }, async (t) => {
  const script = `
    import { startCluster } from '${import.meta.resolve('#dist/infra/start-cluster.js')}';
    const [replica] = (await startCluster('docker', { replicas: 1 })).processes('replica');
    const { Config } = await replica.container.inspect();
    await replica.freeze();
    console.log(Config.Labels['com.docker.compose.project']);`;
  const run = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false, stderr: 'inherit' });
  t.teardown(() => run.kill('SIGKILL'));
  const [project] = await once(run.stdout, 'data');
  const filters = { label: [`com.docker.compose.project=${String(project).trim()}`] };
  const engine = await connectEngine();
  const countParts = async () => [
    (await engine.listContainers({ all: true, filters })).length,
    (await engine.listNetworks({ filters })).length,
    (await engine.listVolumes({ filters })).Volumes.length,
  ];
  t.ok((await countParts()).every((count) => count > 0));
  run.kill('SIGKILL');
  await waitFor('all to be removed', async () => (await countParts()).every((count) => count === 0), {
    timeoutMs: 60_000,
    everyMs: 500,
  });
});
