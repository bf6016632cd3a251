// Answers known questions without the model. OpenClaw handles its own commands before
// before_agent_reply, so `/help` is only seen on pre-process.

/** @type {Record<string, Map<string, string>>} */
const ANSWERS = {
  "pre-process": new Map([
    ["/help", "Ask me anything. /new starts over, and /stop interrupts me."],
  ]),
  before_agent_reply: new Map([
    ["what are your opening hours", "Monday to Friday, 9:00 to 18:00."],
    ["营业时间", "周一至周五 9:00–18:00。"],
  ]),
};

/** @param {{type: string, context: {content: string}}} event */
export default function ({ type, context }) {
  const reply = ANSWERS[type]?.get(
    context.content
      .trim()
      .toLowerCase()
      .replace(/[?？]$/, ""),
  );
  return reply ? { reply } : undefined;
}
