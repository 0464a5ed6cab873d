/**
 * Tells whether an address is on this machine, or on the host of one of these.
 * @param {string[]} addresses
 */
export function ownHosts(addresses) {
  const hosts = addresses.map((address) => new URL(address).hostname);
  return (/** @type {URL} */ { hostname }) => hosts.includes(hostname) || /^(.*\.)?localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1\]$/.test(hostname);
}
