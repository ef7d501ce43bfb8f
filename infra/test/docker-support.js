import { execa } from 'execa';
import { connectEngine } from '#dist/infra/docker/engine.js';

/** Why the Docker tests cannot run here, or false. */
export const skip = await connectEngine().then(
  () => false,
  (error) => error.message,
);

/** The same for a test that needs large images, which are left to the user to fetch. */
export async function skipWithout(...images) {
  if (skip) return skip;
  const { failed } = await execa('docker', ['image', 'inspect', ...images], { reject: false });
  return failed && `docker pull ${images.join(' and ')} first`;
}
