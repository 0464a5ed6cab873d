// Pages tell a test what happened through their title.
window.say = (words) => {
  document.title = words;
};
