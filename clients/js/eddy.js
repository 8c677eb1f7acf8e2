// Generated from src by "npm run bundle". Do not edit. Its types are in eddy.d.ts.

// src/errors.js
var INVALID_AUTHORIZATION = "28000";
var QUOTA_EXCEEDED = "53400";
var EddyError = class extends Error {
  /** @param {Public.Failure} failure @param {ErrorOptions} [options] */
  constructor(failure, options) {
    super(failure.message, options);
    this.name = "EddyError";
    this.code = failure.code;
    this.detail = failure.detail;
    this.hint = failure.hint;
    this.position = failure.position;
  }
};
function report(error) {
  if (globalThis.reportError) globalThis.reportError(error);
  else console.error(error);
}
function notify(callback, ...values) {
  try {
    callback?.(...values);
  } catch (error) {
    report(error);
  }
}

// src/json.js
var FLOAT_DIGITS = 17;
function stringify(message) {
  return JSON.stringify(message, (_, value) => {
    const unwritable = typeof value === "bigint" || typeof value === "number" && !Number.isFinite(value);
    return unwritable ? `${value}` : value;
  });
}
function copy(value) {
  return JSON.parse(stringify(value));
}
function significantDigits(literal) {
  const digits = literal.replace(/e.*|\D/gi, "");
  return /[1-9](\d*[1-9])?/.exec(digits)?.[0] ?? "";
}
function fitsNumber(literal) {
  const value = Number(literal);
  if (!/[.e]/i.test(literal)) return Number.isSafeInteger(value);
  if (!Number.isFinite(value)) return false;
  const digits = significantDigits(literal);
  if (digits === significantDigits(`${value}`)) return true;
  return /e/i.test(literal) && digits.length <= FLOAT_DIGITS && digits === significantDigits(value.toPrecision(digits.length));
}
function quoteLongNumbers(json) {
  if (!/[\d.]{16}|\d[eE]/.test(json)) return json;
  let inString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return token === '"' || inString || fitsNumber(token) ? token : `"${token}"`;
  });
}

// src/calls.js
var INCONCLUSIVE = /^(08|53|57|58|25006|40001|40P01|42501|55P03)/;
var Call = class {
  id = 0;
  /** How many sockets it has been sent on. */
  attempts = 0;
  /** @type {Answer | undefined} */
  answer;
  /** The commit that queries must reach to include it. */
  visibleAt = Infinity;
  /** @type {(answer: Answer) => void} */
  resolve = () => {
  };
  /** @type {(error: EddyError) => void} */
  reject = () => {
  };
  /** @param {string} name @param {object} args @param {{key?: string, optimistic?: Record<string, Update | undefined>}} options */
  constructor(name, args, { key = crypto.getRandomValues(new Uint32Array(4)).join("-"), optimistic = {} }) {
    this.request = { function: name, args: copy(args), key, numbers: "strings" };
    this.updates = new Map(Object.entries(optimistic));
    const wellFormed = typeof optimistic === "object" && [...this.updates.values()].every((update) => !update || update instanceof Function);
    if (!wellFormed) throw new TypeError("optimistic must be an object with a function for each query that changes");
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }
};
var Calls = class {
  /** @type {Map<number, Call>} */
  #pending = /* @__PURE__ */ new Map();
  #lastId = 0;
  /** @param {Call} call */
  add(call) {
    call.id = ++this.#lastId;
    this.#pending.set(call.id, call);
  }
  unanswered() {
    return [...this.#pending.values()].filter((call) => !call.answer);
  }
  /** @param {string} name That of a watched function. */
  updatesOf(name) {
    return [...this.#pending.values()].flatMap((call) => call.updates.get(name) ?? []);
  }
  /** @param {number} id @param {Answer} answer */
  succeed(id, answer) {
    const call = this.#pending.get(id);
    if (!call) return;
    call.answer = answer;
    call.visibleAt = answer.seq;
  }
  /** Rejects a call, and returns those that have thereby ended. @param {number} id @param {EddyError} error */
  fail(id, error) {
    const call = this.#pending.get(id);
    if (!call) return [];
    this.#pending.delete(id);
    const inDoubt = call.attempts > 1 && INCONCLUSIVE.test(error.code);
    call.reject(inDoubt ? outcomeUnknown(error) : error);
    return [call];
  }
  /** The next socket's first rows include every call that has been answered. */
  interrupt() {
    for (const call of this.#pending.values()) {
      if (call.answer) call.visibleAt = 0;
    }
  }
  /** Resolves and returns the calls that rows as of a commit include. @param {number} seq */
  settle(seq) {
    const settled = [];
    for (const [id, call] of this.#pending) {
      if (!call.answer) break;
      if (call.visibleAt > seq) continue;
      this.#pending.delete(id);
      call.resolve(call.answer);
      settled.push(call);
    }
    return settled;
  }
  /** Ends all calls, and returns them. @param {EddyError} cause */
  abandon(cause) {
    const calls = [...this.#pending.values()];
    this.#pending.clear();
    for (const call of calls) {
      if (call.answer) call.resolve(call.answer);
      else call.reject(call.attempts > 0 ? outcomeUnknown(cause) : cause);
    }
    return calls;
  }
};
function outcomeUnknown(cause) {
  return new EddyError({ code: "40003", message: `the call may or may not have taken effect: ${cause.message}` }, { cause });
}

// src/changes.js
var Changes = class {
  #onStart;
  #onChange;
  #onError;
  /** @param {string[]} tables @param {ChangeOptions} options */
  constructor(tables, { after, numbers = "strings", onStart, onChange, onError = report }) {
    this.request = { tables, numbers, after };
    this.#onStart = onStart;
    this.#onChange = onChange;
    this.#onError = onError;
  }
  /** @param {import('./messages.js').Subscribed} message */
  start({ after }) {
    this.request.after = after;
    notify(this.#onStart);
    this.#onStart = void 0;
  }
  /** @param {Change} change */
  deliver(change) {
    this.request.after = change.seq;
    notify(this.#onChange, change);
  }
  /** @param {EddyError} error */
  end(error) {
    notify(this.#onError, error);
  }
};

// src/websocket.js
function openSocket(url) {
  if (!globalThis.WebSocket) throw new Error("there is no WebSocket: install the package eddy-client, or start Node 20 with --experimental-websocket");
  return new WebSocket(url);
}

// src/tokens.js
var SOONEST_REFRESH_MS = 500;
var LATEST_REFRESH_MS = 24 * 36e5;
var WRONG_CLOCK_REFRESH_MS = 6e4;
function refreshDelay(expiry) {
  const left = expiry - Date.now();
  if (left <= 0) return WRONG_CLOCK_REFRESH_MS;
  return Math.min(Math.max(left / 2, SOONEST_REFRESH_MS), LATEST_REFRESH_MS);
}
function identityOf({ user, token }, isJwt) {
  if (!isJwt || !token) return user ?? "";
  const payload = token.split(".")[1];
  const { iss, sub } = JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/")));
  return JSON.stringify([iss, sub]);
}

// src/connection.js
var FIRST_RETRY_MS = 200;
var LAST_RETRY_MS = 1e4;
var SILENCE_MS = 4e4;
var POLICY_VIOLATION = 1008;
var MAX_REQUEST_BYTES = 2 ** 20 - 64;
function checkSize(request) {
  if (new TextEncoder().encode(stringify(request)).length <= MAX_REQUEST_BYTES) return void 0;
  return new EddyError({ code: "54000", message: `the request is longer than ${MAX_REQUEST_BYTES} bytes` });
}
var Connection = class {
  #url;
  #options;
  #events;
  #closed = false;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Credentials} Those that the socket has last been given. */
  #credentials = {};
  /** @type {string | undefined} Who has last logged in. */
  #identity;
  /** @type {number | undefined} When the open socket's JSON Web Token expires. */
  #expiry;
  /** @type {EddyError | undefined} The server's reason for ending the socket. */
  #farewell;
  /** @type {ReturnType<typeof setTimeout> | undefined} For the next attempt, or for giving this one up. */
  #timer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #refreshTimer;
  /** Counts the requests for a new token, so that a late answer cannot replace a newer one. */
  #refreshes = 0;
  #retryMs = FIRST_RETRY_MS;
  #silenceMs = SILENCE_MS;
  /** @param {string | URL} url @param {Options} options @param {Events} events */
  constructor(url, options, events) {
    this.#url = `${new URL(url)}`.replace(/^http/, "ws").replace(/\/?$/, "/v1/ws");
    this.#options = options;
    this.#events = events;
    this.#connect();
  }
  /** @param {object} message */
  send(message) {
    this.#socket?.send(stringify(message));
  }
  close() {
    this.#closed = true;
    this.#hangUp();
  }
  /** Gives the open socket a new token. Without one there is nothing to do, as the next connection asks for its own. */
  async refresh() {
    if (this.#expiry === void 0) return;
    const turn = ++this.#refreshes;
    this.#scheduleRefresh();
    const { token } = await this.#askForCredentials();
    if (turn !== this.#refreshes || token === this.#credentials.token) return;
    this.#credentials = { token };
    this.send({ type: "refresh", token });
  }
  #scheduleRefresh() {
    clearTimeout(this.#refreshTimer);
    if (this.#expiry === void 0 || typeof this.#options.credentials !== "function") return;
    this.#refreshTimer = setTimeout(() => this.refresh().catch(report), refreshDelay(this.#expiry));
  }
  async #askForCredentials() {
    const { credentials } = this.#options;
    const given = await (typeof credentials === "function" ? credentials() : credentials);
    if (typeof given === "string") throw new TypeError("credentials must be an object, such as { token }");
    return given ?? {};
  }
  async #connect() {
    let credentials;
    try {
      credentials = await this.#askForCredentials();
    } catch (error) {
      if (!this.#closed) this.#retry(error);
      return;
    }
    if (this.#closed) return;
    try {
      this.#open(credentials);
    } catch (error) {
      report(error);
      this.#events.onRefusal(error);
    }
  }
  /** @param {Credentials} credentials */
  #open(credentials) {
    const { database, as } = this.#options;
    const { user, password, token } = credentials;
    const socket = openSocket(this.#url);
    socket.onopen = () => this.send({ type: "login", database, user, password, token, as });
    socket.onmessage = (event) => this.#receive(event.data);
    socket.onclose = (event) => this.#lost(event.code);
    this.#socket = socket;
    this.#credentials = credentials;
    this.#awaitMessage();
  }
  #awaitMessage() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#silenceMs *= 2;
      this.#retry(new Error("the server has fallen silent"));
    }, this.#silenceMs);
  }
  #hangUp() {
    clearTimeout(this.#timer);
    clearTimeout(this.#refreshTimer);
    this.#refreshes++;
    this.#expiry = void 0;
    this.#farewell = void 0;
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = void 0;
  }
  /** @param {number} code */
  #lost(code) {
    const cause = this.#farewell;
    const renewable = cause?.code === INVALID_AUTHORIZATION && typeof this.#options.credentials === "function";
    if (!cause || code !== POLICY_VIOLATION || renewable) this.#retry(cause);
    else this.#events.onRefusal(cause);
  }
  /** @param {unknown} cause */
  #retry(cause) {
    this.#hangUp();
    this.#timer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#events.onBreak(cause);
  }
  /** @param {string} json */
  #receive(json) {
    this.#awaitMessage();
    const quoted = quoteLongNumbers(json);
    const message = JSON.parse(quoted);
    switch (message.type) {
      case "ready":
        this.#expiresAt(message.expires_at);
        return this.#loggedIn();
      case "refreshed":
        return this.#expiresAt(message.expires_at);
      case "heartbeat":
        this.#retryMs = FIRST_RETRY_MS;
        return;
      case "error":
        if (message.id !== void 0 || message.subscription_id !== void 0) break;
        this.#farewell = new EddyError(message.error);
        return;
    }
    this.#events.onMessage(message, quoted === json ? message : JSON.parse(json));
  }
  /** @param {string | undefined} time */
  #expiresAt(time) {
    this.#expiry = time ? Date.parse(time) : void 0;
    this.#scheduleRefresh();
  }
  #loggedIn() {
    const previous = this.#identity;
    this.#identity = identityOf(this.#credentials, this.#expiry !== void 0);
    this.#events.onReady(previous !== void 0 && previous !== this.#identity);
  }
};

// src/rows.js
var RowPool = class {
  /** @type {Map<string, unknown[]>} */
  #copies = /* @__PURE__ */ new Map();
  /** @param {unknown} row */
  put(row) {
    const key = stringify(row);
    const copies = this.#copies.get(key) ?? [];
    copies.push(row);
    this.#copies.set(key, copies);
  }
  /** Takes out a row that equals this one, if there is any. @param {unknown} row */
  take(row) {
    if (this.#copies.size === 0) return void 0;
    return this.#copies.get(stringify(row))?.pop();
  }
  rest() {
    return [...this.#copies.values()].flat();
  }
};
function applyDiff(rows, diff) {
  const leaving = new RowPool();
  for (const row of removeAt(rows, diff.removed_positions)) leaving.put(row);
  const added = [];
  const entering = diff.added_rows.map((row) => {
    const moved = leaving.take(row);
    if (!moved) added.push(row);
    return moved ?? row;
  });
  insertAt(rows, diff.added_positions, entering);
  return { added, removed: leaving.rest() };
}
function removeAt(rows, positions) {
  const removed = [];
  for (let i = positions[0] ?? rows.length; i < rows.length; i++) {
    if (i === positions[removed.length]) removed.push(rows[i]);
    else rows[i - removed.length] = rows[i];
  }
  rows.length -= removed.length;
  return removed;
}
function insertAt(rows, positions, added) {
  for (const row of added) rows.push(row);
  for (let i = rows.length - 1, left = added.length; left > 0; i--) {
    rows[i] = i === positions[left - 1] ? added[--left] : rows[i - left];
  }
}

// src/query.js
var Query = class {
  /** @type {Column[]} */
  #columns = [];
  /** @type {unknown[]} */
  #rows = [];
  /** @type {Set<unknown>} */
  #added = /* @__PURE__ */ new Set();
  /** @type {unknown[]} */
  #removed = [];
  #reset = false;
  #changed = false;
  #seq = 0;
  /** @type {EddyError | undefined} */
  #failure;
  #onResult;
  #onError;
  /** Set while its rows are from an earlier connection. */
  stale = false;
  /** @param {string} query @param {QueryOptions<any>} options */
  constructor(query, { params, format = "objects", numbers = "strings", sort, tick, onResult, onError = report }) {
    this.request = { query, params: params && copy(params), format, numbers, sort, tick, positions: true };
    this.#onResult = onResult;
    this.#onError = onError;
  }
  /** @param {Subscribed} message */
  start({ columns }) {
    this.#columns = columns;
  }
  interrupt() {
    this.stale = this.#seq > 0;
  }
  /** @param {EddyError} error */
  end(error) {
    notify(this.#onError, error);
  }
  /** @param {Diff} diff */
  apply(diff) {
    this.stale = false;
    this.#failure = diff.error && new EddyError(diff.error);
    if (this.#failure) return;
    if (diff.kind === "snapshot") {
      for (const row of this.#rows) this.#forget(row);
      this.#rows = [];
      this.#reset = true;
    }
    const { added, removed } = applyDiff(this.#rows, diff);
    for (const row of added) this.#added.add(row);
    for (const row of removed) this.#forget(row);
    this.#seq = diff.seq;
    this.#changed = true;
  }
  /** @param {unknown} row */
  #forget(row) {
    if (!this.#added.delete(row)) this.#removed.push(row);
  }
  publish() {
    if (this.#changed) {
      const result = {
        rows: [...this.#rows],
        added: [...this.#added],
        removed: this.#removed,
        reset: this.#reset,
        columns: this.#columns,
        seq: this.#seq
      };
      this.#added.clear();
      this.#removed = [];
      this.#changed = this.#reset = false;
      notify(this.#onResult, result);
    }
    const failure = this.#failure;
    this.#failure = void 0;
    if (failure) notify(this.#onError, failure);
  }
};

// src/watch.js
var LOADING = Object.freeze({ rows: Object.freeze([]), status: "loading", error: void 0 });
var FIRST_RETRY_MS2 = 1e3;
var LAST_RETRY_MS2 = 3e4;
var Watch = class {
  /** @type {unknown[]} The rows as of the last diff, which after a reconnection may be ahead of other queries'. */
  #received = [];
  /** @type {EddyError | undefined} */
  #failure;
  /** Set if either of those has changed since it was last confirmed. */
  #changed = false;
  /** @type {LiveState<any>} The server's state at the commit at which all the connection's queries are shown. */
  #confirmed = LOADING;
  /** @type {LiveState<any>} */
  #shown = LOADING;
  /** @type {WeakMap<object, unknown>} For a row, the equal one that was on show first, and stands in for it. */
  #standIns = /* @__PURE__ */ new WeakMap();
  #retryMs = FIRST_RETRY_MS2;
  #onState;
  /** Set while its rows are from an earlier connection. */
  stale = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} For subscribing again after a quota has refused it. */
  retryTimer;
  /** @param {string} name @param {object} args @param {(state: LiveState<any>) => void} onState */
  constructor(name, args, onState) {
    this.request = { function: name, args: copy(args), format: "objects", numbers: "strings", positions: true };
    this.#onState = onState;
  }
  start() {
  }
  interrupt() {
    clearTimeout(this.retryTimer);
    if (this.#confirmed.status === "live") this.#confirmed = { ...this.#confirmed, status: "reconnecting" };
    this.stale = this.#confirmed.status === "reconnecting";
    this.#changed = false;
  }
  /** @param {EddyError} error */
  end(error) {
    this.stale = false;
    this.#failure = error;
    this.#changed = true;
    this.confirm();
    this.show([]);
  }
  nextRetryMs() {
    const delay = this.#retryMs;
    this.#retryMs = Math.min(2 * delay, LAST_RETRY_MS2);
    return delay;
  }
  /** @param {import('./messages.js').Diff} diff */
  apply(diff) {
    this.stale = false;
    this.#changed = true;
    this.#failure = diff.error && new EddyError(diff.error);
    if (this.#failure) return;
    if (diff.kind === "snapshot") this.#received = [];
    applyDiff(this.#received, diff);
  }
  /** Takes what has been received as the rows to build on. */
  confirm() {
    if (!this.#changed) return;
    this.#changed = false;
    if (this.#failure) this.#confirmed = { rows: LOADING.rows, status: "error", error: this.#failure };
    else this.#confirmed = { rows: [...this.#received], status: "live", error: void 0 };
  }
  /** Tells the listener of the state under these updates, unless it is the same as before. @param {Update[]} updates */
  show(updates) {
    const { status, error } = this.#confirmed;
    const hasRows = status === "live" || status === "reconnecting";
    const rows = this.#keepIdentities(hasRows ? this.#predict(updates) : []);
    if (rows === this.#shown.rows && status === this.#shown.status && error === this.#shown.error) return;
    this.#shown = { rows, status, error };
    notify(this.#onState, this.#shown);
  }
  /** An update that fails is reported and left out: it is only a guess. @param {Update[]} updates */
  #predict(updates) {
    let rows = this.#confirmed.rows;
    for (const update of updates) {
      try {
        const updated = update([...rows], this.request.args);
        if (!Array.isArray(updated) || !updated.every((row) => row && typeof row === "object")) {
          throw new TypeError(`an optimistic update of ${this.request.function} must return an array of rows`);
        }
        rows = updated;
      } catch (error) {
        report(error);
      }
    }
    return rows;
  }
  /** Puts the objects on show in the place of equal rows, and returns the array on show if nothing differs. @param {readonly any[]} next */
  #keepIdentities(next) {
    const before = this.#shown.rows;
    const known = next.map((row) => this.#standIns.get(row) ?? row);
    const staying = new Set(known);
    const leaving = new RowPool();
    for (const row of before) {
      if (!staying.has(row)) leaving.put(row);
    }
    const onShow = new Set(before);
    const rows = known.map((row, i) => {
      const standIn = onShow.has(row) ? void 0 : leaving.take(row);
      if (standIn) this.#standIns.set(next[i], standIn);
      return standIn ?? row;
    });
    const same = rows.length === before.length && rows.every((row, i) => row === before[i]);
    return same ? before : rows;
  }
};

// src/client.js
var closedError = () => new EddyError({ code: "08003", message: "the connection is closed" });
var Eddy = class {
  #connection;
  #onStatus;
  /** @type {Public.Status} */
  #status = "connecting";
  /** @type {Map<number, Query | Watch | Changes>} */
  #subscriptions = /* @__PURE__ */ new Map();
  #lastId = 0;
  #calls = new Calls();
  /** The commit at which the socket's queries stand. */
  #reached = 0;
  /** @type {Set<Query | Watch>} Those with something to hand over. */
  #unpublished = /* @__PURE__ */ new Set();
  /** @param {string | URL} url @param {Public.Options} [options] */
  constructor(url, options = {}) {
    this.#onStatus = options.onStatus;
    this.#connection = new Connection(url, options, {
      onReady: (userChanged) => this.#resume(userChanged),
      onMessage: (message, rounded) => this.#receive(message, rounded),
      onBreak: (cause) => this.#interrupt(cause),
      onRefusal: (cause) => this.#close(cause)
    });
  }
  get status() {
    return this.#status;
  }
  /** @param {string} name @param {object} args @param {(state: Public.LiveState<any>) => void} onState */
  watch(name, args, onState) {
    return this.#add(new Watch(name, args ?? {}, onState));
  }
  /** @param {string} name @param {object} [args] @param {Public.CallOptions<Public.Untyped>} [options] */
  async call(name, args = {}, options = {}) {
    if (this.#status === "closed") throw closedError();
    const call = new Call(name, args, options);
    const tooLong = checkSize(call.request);
    if (tooLong) throw tooLong;
    this.#calls.add(call);
    if (this.#status === "open") this.#send(call);
    this.#show(this.#watchesUpdatedBy([call]));
    return call.promise;
  }
  /** @param {string} sql @param {Public.QueryOptions<any>} options */
  query(sql, options) {
    return this.#add(new Query(sql, options));
  }
  /** @param {string | string[]} tables @param {Public.ChangeOptions} options */
  changes(tables, options) {
    return this.#add(new Changes([tables].flat(), options));
  }
  refresh() {
    return this.#connection.refresh();
  }
  close() {
    this.#close();
  }
  /** @param {unknown} [cause] Without one, subscriptions end in silence. */
  #close(cause) {
    const error = cause instanceof EddyError ? cause : closedError();
    const subscriptions = [...this.#subscriptions.keys()].map((id) => this.#remove(id));
    this.#connection.close();
    this.#calls.abandon(error);
    this.#setStatus("closed", cause);
    if (!cause) return;
    for (const subscription of subscriptions) subscription?.end(error);
  }
  /** @param {Public.Status} status @param {unknown} [cause] */
  #setStatus(status, cause) {
    if (this.#status === "closed") return;
    this.#status = status;
    notify(this.#onStatus, status, cause);
  }
  /** @param {Query | Watch | Changes} subscription @returns {Public.Subscription} */
  #add(subscription) {
    if (this.#status === "closed") throw closedError();
    const id = ++this.#lastId;
    const subscriptions = this.#subscriptions;
    subscriptions.set(id, subscription);
    const tooLong = checkSize(subscription.request);
    if (tooLong) queueMicrotask(() => this.#end(id, tooLong));
    else if (this.#status === "open") this.#subscribe(id);
    return {
      get closed() {
        return !subscriptions.has(id);
      },
      close: () => {
        if (!this.#remove(id)) return;
        if (this.#status === "open") this.#connection.send({ type: "unsubscribe", subscription_id: id });
      }
    };
  }
  /** @param {number} id */
  #subscribe(id) {
    this.#connection.send({ type: "subscribe", subscription_id: id, ...this.#subscriptions.get(id)?.request });
  }
  /** @param {number} id */
  #remove(id) {
    const subscription = this.#subscriptions.get(id);
    this.#subscriptions.delete(id);
    if (subscription instanceof Watch) clearTimeout(subscription.retryTimer);
    if (subscription && !(subscription instanceof Changes)) this.#unpublished.delete(subscription);
    return subscription;
  }
  /** A watch outlasts a quota's refusal, as a broken socket may still hold the user's share. @param {number} id @param {EddyError} error */
  #end(id, error) {
    const subscription = this.#subscriptions.get(id);
    if (subscription instanceof Watch && error.code === QUOTA_EXCEEDED) {
      subscription.retryTimer = setTimeout(() => this.#subscribe(id), subscription.nextRetryMs());
    } else {
      this.#remove(id);
    }
    subscription?.end(error);
  }
  /** @param {Call} call */
  #send(call) {
    call.attempts++;
    this.#connection.send({ type: "call", id: call.id, ...call.request });
  }
  /**
   * Calls go before watches, whose first rows may include a call whose answer was lost, and must not be shown
   * under its optimistic updates. The other subscriptions go first, so that they see what the calls change.
   * @param {boolean} userChanged
   */
  #resume(userChanged) {
    const abandoned = userChanged ? this.#calls.abandon(new EddyError({ code: INVALID_AUTHORIZATION, message: "the user has changed" })) : [];
    for (const [id, subscription] of this.#subscriptions) {
      if (!(subscription instanceof Watch)) this.#subscribe(id);
    }
    for (const call of this.#calls.unanswered()) this.#send(call);
    for (const [id, subscription] of this.#subscriptions) {
      if (subscription instanceof Watch) this.#subscribe(id);
    }
    this.#setStatus("open");
    this.#show(this.#watchesUpdatedBy(abandoned));
  }
  /** @param {unknown} cause */
  #interrupt(cause) {
    this.#reached = 0;
    this.#calls.interrupt();
    const queries = this.#queries();
    for (const query of queries) query.interrupt();
    this.#setStatus("connecting", cause);
    this.#show(queries);
    this.#publish();
  }
  /** @param {Messages.Message} message @param {any} rounded */
  #receive(message, rounded) {
    switch (message.type) {
      case "subscribed":
        return this.#subscriptions.get(message.subscription_id)?.start(message);
      case "changes":
        return this.#deliver(message, rounded);
      case "diffs":
        this.#apply(message, rounded);
        break;
      case "result":
        this.#calls.succeed(message.id, { seq: message.seq, result: message.result });
        break;
      case "error": {
        const error = new EddyError(message.error);
        if (message.subscription_id !== void 0) this.#end(message.subscription_id, error);
        if (message.id !== void 0) this.#show(this.#watchesUpdatedBy(this.#calls.fail(message.id, error)));
      }
    }
    this.#publish();
  }
  /** @param {Messages.Changes} message @param {Messages.Changes} rounded */
  #deliver(message, rounded) {
    for (const [i, change] of message.changes.entries()) {
      const subscription = this.#subscriptions.get(message.subscription_id);
      if (!(subscription instanceof Changes)) break;
      subscription.deliver(subscription.request.numbers === "json" ? rounded.changes[i] : change);
    }
  }
  /** @param {Messages.Diffs} message @param {Messages.Diffs} rounded */
  #apply(message, rounded) {
    this.#reached = message.seq;
    for (const [i, diff] of message.diffs.entries()) {
      const query = this.#subscriptions.get(diff.subscription_id);
      if (!query || query instanceof Changes) continue;
      query.apply(query.request.numbers === "json" ? rounded.diffs[i] : diff);
      this.#unpublished.add(query);
    }
  }
  /**
   * Moves all queries to the commit that has been reached, and in the same step drops the optimistic updates that it
   * includes. After a reconnection it waits for every query, so that old results are never mixed with new.
   */
  #publish() {
    const queries = this.#queries();
    if (queries.some((query) => query.stale)) return;
    const due = new Set(this.#unpublished);
    for (const query of due) {
      if (query instanceof Watch) query.confirm();
    }
    const settled = this.#calls.settle(queries.length > 0 ? this.#reached : Infinity);
    for (const query of this.#unpublished) {
      this.#unpublished.delete(query);
      if (query instanceof Query) query.publish();
    }
    this.#show([...due, ...this.#watchesUpdatedBy(settled)]);
  }
  #queries() {
    return [...this.#subscriptions.values()].flatMap((subscription) => subscription instanceof Changes ? [] : subscription);
  }
  /** @param {Call[]} calls */
  #watchesUpdatedBy(calls) {
    const names = new Set(calls.flatMap((call) => [...call.updates.keys()]));
    return this.#queries().filter((query) => query instanceof Watch && names.has(query.request.function));
  }
  /** Has the watches among these show their rows under the pending calls. @param {(Query | Watch)[]} queries */
  #show(queries) {
    if (queries.length === 0) return;
    const wanted = new Set(queries);
    for (const watch of this.#subscriptions.values()) {
      if (watch instanceof Watch && wanted.has(watch)) watch.show(this.#calls.updatesOf(watch.request.function));
    }
  }
};
export {
  Eddy,
  EddyError
};
