// pre-process: blocks a message that has one of BLOCKED_WORDS, and hides mobile numbers in the others.

/** @param {string} text */
const fold = (text) => text.normalize("NFKC").toLowerCase();

/** @param {{context: {content: string}}} event */
export default function ({ context }) {
  const blocked = (process.env.BLOCKED_WORDS ?? "").split(",").map((word) => fold(word.trim()));
  if (blocked.some((word) => word && fold(context.content).includes(word)))
    return { block: "这条消息包含敏感词，未发送。" };
  context.content = context.content.replace(/(?<!\d)1[3-9]\d{9}(?!\d)/g, "[手机号]");
  return undefined;
}
