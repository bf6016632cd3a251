// post-process: signs every reply.

/** @param {{context: {content: string}}} event */
export default function ({ context }) {
  context.content += "\n\n— 由 AI 生成 / AI-generated";
}
