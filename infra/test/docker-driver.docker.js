import t from 'tap';
import { skip, skipWithout } from './docker-support.js';
import { driverContract } from './driver-contract.js';

t.setTimeout(1_200_000);
driverContract(t, 'docker', { skip, skipExtras: await skipWithout('zookeeper:3.8', 'postgres:15-bookworm') });
