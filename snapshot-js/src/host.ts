// The page script's side of its conversation with the server.

export type ErrorCode =
  | 'BAD_ARGUMENT'
  | 'NOT_FOUND'
  | 'AMBIGUOUS'
  | 'STALE_REF'
  | 'NOT_ACTIONABLE'
  | 'NOT_PERMITTED'
  | 'TOO_LARGE'
  | 'TIMEOUT';

/** Reaches the agent as `[CODE] message`. */
export class PageError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** What a method can ask of the server while it runs. */
export interface Host {
  /** The server answers with JSON, or with remote objects where the question is about nodes. */
  ask<Answer>(question: { kind: string; [detail: string]: unknown }): Promise<Answer>;
}

/** Objects for the server to take hold of by index. Taking one empties its place, unless that holds it weakly. */
export const held: unknown[] = [];
