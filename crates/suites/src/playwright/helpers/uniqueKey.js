/** A short word that the server has not seen, by which a test finds its own records. */
export function uniqueKey() {
  const letter = () => String.fromCharCode(97 + Math.floor(Math.random() * 26));
  return letter() + (2 + Math.floor(Math.random() * 8)) + letter() + letter() + letter();
}
