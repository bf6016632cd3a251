/** OpenClaw's payloads are open objects that differ by route and release. */
export type Payload = Record<string, any>;

/** The parts of OpenClaw's plugin API that we use. */
export interface Api {
  registrationMode?: string;
  config: Payload;
  pluginConfig?: Payload;
  runtime: Payload;
  logger: { warn(message: string): void };
  /** Older releases lack it. */
  registerAgentToolResultMiddleware?(
    handler: (call: Payload, ctx: Payload) => unknown,
    options: Payload,
  ): void;
  registerCommand(command: Payload): void;
  on(name: string, handler: (event: Payload, ctx: Payload) => unknown, options?: Payload): void;
}

export interface Gateway {
  api: Api;
  /** Runs work in the gateway's start-up context, outside any agent run. */
  outsideRuns: <T>(work: () => T) => T;
}

export interface ChatCommand {
  name: string;
  description: string;
}

export interface HookEvent {
  type: string;
  action?: string;
  sessionKey?: string;
  timestamp?: Date;
  context: Payload;
  messages?: string[];
}

export interface Report {
  outcome: "continue" | "block" | "reply" | "confirm" | "retry";
  text: string | null;
  messages: string[];
  inject: { text: string; lasting?: boolean }[];
  context: Payload;
  hooks: { name: string; status: string }[];
  decidedBy?: string;
  choices?: { hint: string | null; offersAlways: boolean };
}

export interface Listeners {
  /** Milliseconds that the hooks may take, by event key. */
  events: Record<string, number>;
  guards: string[];
  commands?: ChatCommand[];
  addsToResults?: boolean;
}
