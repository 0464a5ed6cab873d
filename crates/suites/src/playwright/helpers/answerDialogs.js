/**
 * Answers the browser's next dialogs, and gives their messages.
 * @param {import("@playwright/test").Page} page
 * @param {(boolean | string)[]} answers whether to accept each, or the text for a prompt
 * @returns {Promise<string[]>}
 */
export function answerDialogs(page, answers) {
  /** @type {string[]} */
  const messages = [];
  return new Promise((resolve) => {
    page.on("dialog", async function listener(dialog) {
      const answer = answers[messages.push(dialog.message().replace(/\s+/g, " ").trim()) - 1];
      const isLast = messages.length === answers.length;
      if (isLast) page.off("dialog", listener);
      await (answer === false ? dialog.dismiss() : dialog.accept(answer === true ? dialog.defaultValue() : answer));
      if (isLast) resolve(messages);
    });
  });
}
