let presses = 0;

let resume;
async function main() {
  await new Promise((done) => (resume = done));
  window.onoffline = function () {
    document.title = "never";
  };
}
function later() {
  if (presses < 0) {
    document.title = "never";
  }
}
main();
document.querySelector("button").onclick = () => {
  // eslint-disable-next-line no-debugger
  debugger;
  if (++presses === 1) resume();
  if (presses === 2) window.open("inner.html");
  if (presses === 3) later();
};
