import t from 'tap';
import { driverContract } from './driver-contract.js';

t.jobs = 2;
t.setTimeout(240_000);
driverContract(t, 'native');
