// on-error: posts each failure to WEBHOOK_URL, retries a failed model call, and apologizes when that is used up.

/** @param {{sessionKey: string, context: {source?: string, error: string, canRetry: boolean}}} event */
export default async function ({ sessionKey, context: { source = "model", error, canRetry } }) {
  const body = JSON.stringify({ text: `${source} error in ${sessionKey}: ${error}` });
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
    signal: AbortSignal.timeout(5000),
  };
  // The person should get an answer even if the alert cannot be sent.
  await fetch(process.env.WEBHOOK_URL ?? "", request).catch((problem) =>
    console.error(`alert not sent: ${problem}`),
  );

  if (source !== "model") return undefined;
  return canRetry
    ? { retry: true }
    : { reply: "The model is not answering. Please try again later." };
}
