// Ünïcödé 😀 before the code must not shift its lines.
let tosses = 0;
document.getElementById("toss").onclick = () => {
  if (tosses++ > 0) {
    document.title = "again";
  } else {
    document.title = "first";
  }
};
