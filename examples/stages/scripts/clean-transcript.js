// pre-process: takes the fillers and stutters out of dictated text.

/** @param {{context: {content: string}}} event */
export default function ({ context }) {
  context.content = context.content
    .replace(/\b(?:um+|uh+|erm)\b[,.]? +/gi, "")
    .replace(/(?:嗯+|呃+)[，、]|(?:那个，){2,}/g, "")
    .replace(/\b(I|a|the|to|we)(?: \1\b)+/gi, "$1");
}
