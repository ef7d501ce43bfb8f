import { execa } from 'execa';
import { connectEngine } from '#dist/infra/docker/engine.js';

/** Why the Docker tests cannot run here, or false. */
export const skip = await connectEngine().then(
  () => false,
  (error) => error.message,
);

/** Why these images cannot be had, or false. */
export async function skipWithout(...images) {
  const succeeds = async (...args) => !(await execa('docker', args, { reject: false })).failed;
  for (const image of skip ? [] : images) {
    if (!(await succeeds('image', 'inspect', image)) && !(await succeeds('pull', image))) return `cannot pull ${image}`;
  }
  return skip;
}
