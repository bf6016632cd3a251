// The stages inside an agent run: the prompt and the tool calls.
/** @import { Api, Payload } from "./types.js" */
import { bridge } from "./bridge.js";
import { origin, PATIENT, turnOrigins } from "./shared.js";

/** The gateway refuses a longer description. */
const DESCRIPTION_CHARS = 512;
const APPROVAL_WAIT_MS = 300_000;

/** @param {Api} api */
export function registerAgent(api) {
  const buildPrompt = async (/** @type {Payload} */ _event, /** @type {Payload} */ ctx) => {
    turnOrigins.set(ctx.sessionKey, origin(ctx));
    const report = await bridge.dispatch({ type: "before_prompt_build", sessionKey: ctx.sessionKey, context: origin(ctx) });
    /** @param {boolean} wanted */
    const texts = (wanted) => report?.inject.filter(({ lasting = false }) => lasting === wanted).map(({ text }) => text).join("\n\n") || undefined;
    return report?.inject.length ? { appendSystemContext: texts(true), prependContext: texts(false) } : undefined;
  };
  api.on("before_prompt_build", buildPrompt, PATIENT);

  api.on("after_tool_call", async ({ toolName, params, error, durationMs, result }, ctx) => {
    // A command that exits with an error is no error to the gateway.
    const exitCode = result?.details?.exitCode;
    const context = { ...(turnOrigins.get(ctx.sessionKey) ?? origin(ctx)), toolName, params, durationMs, error: error ?? (exitCode ? `exit code ${exitCode}` : undefined) };
    await bridge.dispatch({ type: "after_tool_call", sessionKey: ctx.sessionKey, context });
  });
}

/** @param {Api} api */
export function registerToolGuard(api) {
  const guard = async (/** @type {Payload} */ { toolName, params }, /** @type {Payload} */ ctx) => {
    const event = { type: "before_tool_call", sessionKey: ctx.sessionKey, context: { ...origin(ctx), toolName, params } };
    const report = await bridge.dispatch(event);
    if (report?.outcome === "block") return { block: true, blockReason: report.text };
    const edited = report?.context.params ? { params: report.context.params } : undefined;
    if (report?.outcome !== "confirm") return edited;

    const description = report.text ?? "";
    if (description.length > DESCRIPTION_CHARS) {
      // Nobody should approve a command of which they see a part.
      await bridge.approval({ ...event, context: { ...event.context, decision: "deny" } });
      return { block: true, blockReason: "This needs the user's approval but is too long to show them. Run the risky step as a short command of its own." };
    }
    const onResolution = (/** @type {string} */ decision) => bridge.approval({ ...event, context: { ...event.context, decision } });
    const allowedDecisions = ["allow-once", "deny"];
    return { ...edited, requireApproval: { title: `Confirm ${toolName}`.slice(0, 80), description, severity: "warning", timeoutMs: APPROVAL_WAIT_MS, allowedDecisions, onResolution } };
  };
  api.on("before_tool_call", guard, PATIENT);
}
