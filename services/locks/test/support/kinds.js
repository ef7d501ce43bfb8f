/** Every kind of lock that admits one holder at a time, by how it is made for a name. */
export const EXCLUSIVE_KINDS = {
  lock: (locks, name) => locks.lock(name),
  fairLock: (locks, name) => locks.fairLock(name),
  write: (locks, name) => locks.readWriteLock(name).write,
  multiLock: (locks, name) => locks.multiLock([`${name}2`, name]),
  semaphore: (locks, name) => locks.semaphore(name, 1),
};

export const KINDS = { ...EXCLUSIVE_KINDS, read: (locks, name) => locks.readWriteLock(name).read };

/** The kind that a holder of `kind` keeps out. */
export const rivalOf = (kind) => KINDS[kind === 'read' ? 'write' : kind];
