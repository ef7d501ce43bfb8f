import { randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(24).toString('hex');
