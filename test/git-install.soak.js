// A soak, as npm installs every development package and builds twice.
import t from 'tap';
import { installAndUse, repository } from './installing.js';

t.test('from a git URL, it builds itself and runs', (t) => installAndUse(t, 'cloned', `git+file://${repository}`));
