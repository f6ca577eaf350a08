/** The API's replies, as far as the pages read them. docs/openapi.yaml has them whole. */

/** @typedef {{id: string, role: string, name: string | null, projects: string[]}} Key */

/**
 * A page is given its address, and a signal that ends when the person leaves.
 * @typedef {{params: Record<string, string>, query: URLSearchParams, signal: AbortSignal}} Visit
 * @typedef {{title: string, content: import("./dom.js").Child}} Page
 */

/**
 * @typedef {object} Entry
 * @property {"file" | "folder"} type
 * @property {string} name
 * @property {string} path
 * @property {number} size
 * @property {string} written_at
 * @property {number} [files]
 */

/** @typedef {{path: string, version: number, size: number, written_at: string}} Version */

/** @typedef {{from: string, step_seconds: number, counts: number[]}} Trend */

/**
 * @typedef {object} Group
 * @property {string} id
 * @property {string} title
 * @property {string} level
 * @property {string | null} source
 * @property {number} count
 * @property {number} total
 * @property {string} first_seen
 * @property {string} last_seen
 * @property {Trend} trend
 */

/**
 * @typedef {object} LoggedError
 * @property {string} id
 * @property {string} group_id
 * @property {string} timestamp
 * @property {string} message
 * @property {string | null} environment
 * @property {string | null} release
 * @property {string | null} trace_id
 * @property {string | null} stack
 * @property {unknown} context
 */

/** @typedef {{id: string, type: "error" | "group", event_seq: number | null}} Citation */

/**
 * @typedef {object} Diagnosis
 * @property {string} summary
 * @property {{text: string, ids: string[]}[]} evidence
 * @property {string | null} likely_cause
 * @property {string[]} next_actions
 * @property {Citation[]} citations
 * @property {number} dropped_citations
 * @property {string} label
 */

/**
 * @typedef {object} Subject
 * @property {"error" | "group" | "window"} kind
 * @property {string | null} title
 * @property {string} error_id
 * @property {string} group_id
 * @property {string} from
 * @property {string} to
 */

/** @typedef {{input: number, output: number}} Tokens */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {"queued" | "running" | "succeeded" | "failed" | "cancelled"} status
 * @property {string | null} phase
 * @property {number} attempt
 * @property {Subject} subject
 * @property {string | null} question
 * @property {string | null} retry_of
 * @property {string} created_at
 * @property {string | null} finished_at
 * @property {string | null} heartbeat_at
 * @property {string | null} retry_at
 * @property {string} deadline_at
 * @property {Tokens} tokens
 * @property {number} token_budget
 * @property {{code: string, message: string} | null} error
 * @property {Diagnosis | null} diagnosis
 * @property {string} [notice]
 */

/** @typedef {{seq: number, type: string, at: string} & Record<string, any>} RunEvent */

export {};
