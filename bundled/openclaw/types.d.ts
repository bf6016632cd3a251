/** OpenClaw's payloads are open objects that differ by route and release. */
export type Payload = Record<string, any>;

/** The parts of OpenClaw's plugin API that we use. */
export interface Api {
  registrationMode?: string;
  config: Payload;
  pluginConfig?: Payload;
  runtime: Payload;
  logger: { warn(message: string): void };
  on(name: string, handler: (event: Payload, ctx: Payload) => unknown, options?: Payload): void;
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
}

export interface Listeners {
  /** Milliseconds that the hooks may take, by event key. */
  events: Record<string, number>;
  guards: string[];
}
