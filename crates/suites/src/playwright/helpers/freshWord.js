/** A word that the server has not seen. */
export function freshWord() {
  const letter = () => String.fromCharCode(97 + Math.floor(Math.random() * 26));
  return letter() + (2 + Math.floor(Math.random() * 8)) + letter() + letter() + letter();
}
