// What the API answers. docs/reference/console-api.md says what each field means.

/**
 * @typedef {object} Actor
 * @property {string} id
 * @property {string} kind
 * @property {string | null} object
 * @property {string | null} namespace
 * @property {string | null} parent
 * @property {number} children
 * @property {string} state
 * @property {string | null} remark
 * @property {number} mailbox
 * @property {number} reconciles
 * @property {number} errors
 * @property {number} restarts
 * @property {number | null} reconcileMs
 * @property {string | null} lastError
 * @property {string | null} nextRetry
 *
 * @typedef {{actors: Actor[], total: number}} ActorList
 * @typedef {{at: string, cause: string}} Trigger
 * @typedef {{start: string, end: string | null, name: string, kind: string}} Step
 * @typedef {{actor: string, what: string}} Dependency
 */

/**
 * @typedef {object} Reconcile
 * @property {string} start
 * @property {string | null} end
 * @property {Trigger[]} triggers
 * @property {number} triggersLeftOut
 * @property {Step[]} steps
 * @property {number} stepsLeftOut
 * @property {string | null} outcome
 * @property {boolean} failed
 * @property {number} leftOutBefore
 */

/**
 * @typedef {object} Condition
 * @property {string | null} scope
 * @property {string} type
 * @property {string} status
 * @property {string} reason
 * @property {string | null} message
 * @property {string | null} since
 * @property {boolean} problem
 */

/**
 * @typedef {Actor & {
 *   now: string, timeline: Reconcile[], queued: Trigger[], conditions: Condition[], actionsAllowed: boolean,
 *   dependsOn: Dependency[], dependsOnTotal: number, dependents: Dependency[], dependentsTotal: number,
 * }} ActorDetails
 */

/**
 * @typedef {{name: string, identity: string, version: string | null, startedAt: string | null, isLeader: boolean}} Replica
 * @typedef {{actor: string, kind: string, synced: boolean, objects: number, lastEvent: string | null,
 *   lastContact: string | null, error: string | null}} Watcher
 *
 * @typedef {object} Overview
 * @property {string} now
 * @property {Replica} replica
 * @property {{name: string, identity: string, since: string | null} | null} leader
 * @property {boolean} leaderKnown
 * @property {string | null} whyNoLeader
 * @property {{at: string, from: string, to: string, text: string} | null} failover
 * @property {(Replica & {lastSeen: string | null, ready: boolean, isSelf: boolean})[]} replicas
 * @property {Watcher[]} watchers
 * @property {{actor: string | null, severity: string, text: string}[]} attention
 * @property {number} attentionTotal
 * @property {{kind: string, actors: number, states: Record<string, number>}[]} kinds
 * @property {string[]} namespaces
 * @property {{bytes: number, limitBytes: number, note: string}} history
 */

/**
 * @typedef {{id: string, actor: string, type: string, gateways: string[], addresses: string[] | null, state: string | null,
 *   fallback: string | null, writing: string | null, writesKnown: boolean}} LoadBalancer
 * @typedef {{name: string, used: number | null, wanted: number | null, limit: number}} Limit
 * @typedef {{type: string, name: string | null, role: string | null, state: string, desired: string[] | null, observed: string[] | null}} Part
 * @typedef {{description: string, changes: number}} Write
 * @typedef {Write & {startedAt: string, workRequest: string | null}} StartedWrite
 * @typedef {StartedWrite & {endedAt: string, error: string | null}} Batch
 * @typedef {{route: string, routeKind: string, rule: number, servedBy: string | null, reason: string, guarded: boolean,
 *   state: string, stateReason: string | null}} ServedRule
 * @typedef {LoadBalancer & {
 *   now: string, readAt: string | null, waitingFor: string | null, errors: string[], limits: Limit[], parts: Part[],
 *   inFlight: StartedWrite | null, queue: Write[], batches: Batch[],
 *   proxy: {backendSet: string, pods: number, trouble: string | null} | null, rules: ServedRule[],
 *   edge: {part: string, actor: string, reason: string, message: string, details: string[]}[],
 *   services: {service: string, port: number, health: string}[],
 * }} LoadBalancerDetails
 */

/**
 * @typedef {{service: string, port: number, healthy: number, unhealthy: number, failing: string[]}} BackendHealth
 * @typedef {{time: string, requestId: string | null, proxy: string | null, status: number, rule: number, ruleName: string | null,
 *   service: string | null, pod: string | null, endpoint: string | null, totalMs: number, why: string | null}} FailedRequest
 * @typedef {{now: string, proxyPods: number, unanswered: {address: string, error: string}[], requests: number, errors: number,
 *   requestsPerSecond: number, backends: BackendHealth[], failures: FailedRequest[]}} Traffic
 */

/**
 * @typedef {object} Explanation
 * @property {string} verdict
 * @property {string} state
 * @property {string | null} stateReason
 * @property {string | null} gateway
 * @property {string | null} loadBalancer
 * @property {string | null} listener
 * @property {string | null} route
 * @property {string | null} routeKind
 * @property {number | null} rule
 * @property {string | null} match
 * @property {{service: string, port: number, weight: number, backendSet: string | null, endpoints: number | null,
 *   headerEdits: string[]}[]} backends
 * @property {{status: number, location: string} | null} redirect
 * @property {string[]} headerEdits
 * @property {{name: string, effects: string[]}[]} policies
 * @property {number | null} status
 * @property {string | null} servedBy
 * @property {string | null} via
 * @property {string | null} reason
 * @property {{host: string, path: string} | null} rewrite
 * @property {number | null} timeoutMs
 * @property {{route: string, routeKind: string, rule: number | null, match: string | null, reason: string}[]} candidates
 * @property {string[]} notes
 */

/**
 * Whether a page's data answers earlier parameters than the hash has now, and if so, whether a new answer is on its way.
 * @typedef {null | "loading" | "lost"} Outdated
 */

/**
 * A page loads its data once a second, and describes itself from the latest.
 * @template Data
 * @typedef {object} Page
 * @property {(route: import("./route.js").Route) => string} title
 * @property {(route: import("./route.js").Route) => Promise<Data>} load
 * @property {boolean} [loadIgnoresParams] So changing them while paused leaves the data as it is.
 * @property {(data: Data, route: import("./route.js").Route, overview: Overview, outdated: Outdated) => import("./dom.js").Content} view
 */

export {};
