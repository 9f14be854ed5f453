/**
 * Step N takes a store from version N to N + 1. Stores outlive the code that wrote them, so a released step never
 * changes: add another. README.md in this folder explains the columns.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

  CREATE TABLE paths (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, base TEXT NOT NULL);
  CREATE INDEX paths_by_base ON paths (base);

  CREATE TABLE inputs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    size INTEGER NOT NULL DEFAULT 0,
    mtime REAL NOT NULL DEFAULT 0,
    parser INTEGER NOT NULL DEFAULT 0,
    offset INTEGER NOT NULL DEFAULT 0,
    damaged INTEGER NOT NULL DEFAULT 0,
    unreadable INTEGER NOT NULL DEFAULT 0,
    fingerprint TEXT,
    note TEXT,
    state TEXT,
    UNIQUE (kind, path)
  );
  CREATE INDEX inputs_as_last_read ON inputs (kind, path, size, mtime, parser);
  CREATE INDEX inputs_with_faults ON inputs (damaged, unreadable) WHERE damaged OR unreadable;

  CREATE TABLE events (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    sources INTEGER NOT NULL,
    input INTEGER REFERENCES inputs,
    copied INTEGER NOT NULL,
    time INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    ended INTEGER,
    outcome TEXT NOT NULL,
    exactness INTEGER NOT NULL,
    session INTEGER REFERENCES names,
    inferred_session INTEGER REFERENCES names,
    subagent INTEGER REFERENCES names,
    prompt INTEGER REFERENCES names,
    model INTEGER REFERENCES names,
    permission_mode INTEGER REFERENCES names,
    cwd INTEGER REFERENCES names,
    branch INTEGER REFERENCES names,
    tool INTEGER REFERENCES names,
    path INTEGER REFERENCES paths,
    path_is_cut INTEGER NOT NULL,
    text TEXT
  );
  CREATE INDEX events_by_time ON events (time);
  CREATE INDEX events_by_session ON events (session, time);
  CREATE INDEX events_by_inferred_session ON events (inferred_session, time) WHERE inferred_session IS NOT NULL;
  CREATE INDEX events_by_prompt ON events (prompt) WHERE prompt IS NOT NULL;
  CREATE INDEX events_by_subagent ON events (subagent) WHERE subagent IS NOT NULL;
  CREATE INDEX events_by_path ON events (path, time) WHERE path IS NOT NULL;
  CREATE INDEX events_from_transcripts ON events (time) WHERE sources & 1;
  CREATE INDEX events_from_hooks ON events (time) WHERE sources & 2;
  CREATE INDEX events_from_audit_logs ON events (time) WHERE sources & 4;
  CREATE INDEX events_with_cut_paths ON events (path) WHERE path_is_cut;
  CREATE INDEX events_that_are_gaps ON events (time) WHERE kind = 'gap';

  CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event INTEGER NOT NULL REFERENCES events,
    path INTEGER NOT NULL REFERENCES paths,
    source TEXT NOT NULL,
    strength TEXT NOT NULL,
    form TEXT NOT NULL,
    content BLOB NOT NULL
  );
  CREATE INDEX edits_by_event ON edits (event);
  CREATE INDEX edits_by_path ON edits (path, event);

  CREATE TABLE sessions (
    id INTEGER PRIMARY KEY REFERENCES names,
    title TEXT,
    title_rank INTEGER NOT NULL DEFAULT 0,
    transcript TEXT
  );

  CREATE TABLE subagents (
    id INTEGER PRIMARY KEY REFERENCES names,
    type TEXT,
    task TEXT,
    session INTEGER REFERENCES names,
    prompt INTEGER REFERENCES names,
    call TEXT,
    parent INTEGER REFERENCES names
  );
  CREATE INDEX subagents_by_call ON subagents (call);

  CREATE TABLE tombstones (digest TEXT PRIMARY KEY, kind TEXT NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE notes (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, key)
  ) WITHOUT ROWID;

  CREATE VIEW plain_events AS
    SELECT e.row, e.id, e.kind, e.sources, e.input, e.copied, e.time, e.timed, e.ended, e.outcome, e.exactness,
      session.name AS session, inferred.name AS inferred_session, subagent.name AS subagent,
      subagents.type AS subagent_type, prompt.name AS prompt, model.name AS model, mode.name AS permission_mode,
      cwd.name AS cwd, branch.name AS branch, tool.name AS tool, paths.path, e.path_is_cut, e.text
    FROM events e
    LEFT JOIN names session ON session.id = e.session
    LEFT JOIN names inferred ON inferred.id = e.inferred_session
    LEFT JOIN names subagent ON subagent.id = e.subagent
    LEFT JOIN subagents ON subagents.id = e.subagent
    LEFT JOIN names prompt ON prompt.id = e.prompt
    LEFT JOIN names model ON model.id = e.model
    LEFT JOIN names mode ON mode.id = e.permission_mode
    LEFT JOIN names cwd ON cwd.id = e.cwd
    LEFT JOIN names branch ON branch.id = e.branch
    LEFT JOIN names tool ON tool.id = e.tool
    LEFT JOIN paths ON paths.id = e.path;
  `,
  `
  ALTER TABLE events ADD agent TEXT NOT NULL DEFAULT 'claude-code';

  CREATE TABLE reasons (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    kind TEXT NOT NULL,
    time INTEGER NOT NULL,
    text TEXT NOT NULL
  );
  CREATE INDEX reasons_by_event ON reasons (event, kind);

  -- Version 1 left a turn in plan mode after its plan was approved.
  UPDATE events SET permission_mode = NULL
    WHERE permission_mode = (SELECT id FROM names WHERE name = 'plan') AND EXISTS (
      SELECT 1 FROM events approval WHERE approval.prompt = events.prompt AND approval.time < events.time
        AND approval.outcome = 'ok' AND approval.tool = (SELECT id FROM names WHERE name = 'ExitPlanMode'));

  DROP VIEW plain_events;
  CREATE VIEW plain_events AS
    SELECT e.row, e.id, e.kind, e.sources, e.input, e.copied, e.time, e.timed, e.ended, e.outcome, e.exactness,
      session.name AS session, inferred.name AS inferred_session, subagent.name AS subagent,
      subagents.type AS subagent_type, prompt.name AS prompt, model.name AS model, mode.name AS permission_mode,
      cwd.name AS cwd, branch.name AS branch, tool.name AS tool, paths.path, e.path_is_cut, e.text, e.agent
    FROM events e
    LEFT JOIN names session ON session.id = e.session
    LEFT JOIN names inferred ON inferred.id = e.inferred_session
    LEFT JOIN names subagent ON subagent.id = e.subagent
    LEFT JOIN subagents ON subagents.id = e.subagent
    LEFT JOIN names prompt ON prompt.id = e.prompt
    LEFT JOIN names model ON model.id = e.model
    LEFT JOIN names mode ON mode.id = e.permission_mode
    LEFT JOIN names cwd ON cwd.id = e.cwd
    LEFT JOIN names branch ON branch.id = e.branch
    LEFT JOIN names tool ON tool.id = e.tool
    LEFT JOIN paths ON paths.id = e.path;
  `,
  `
  -- A new event shows in its row number. Every other change to the evidence leaves the time of its event here.
  CREATE TABLE revisions (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL);
  -- Only the earliest time after some id is ever asked for, so a row makes those with later times needless.
  CREATE TRIGGER revision_added AFTER INSERT ON revisions BEGIN
    DELETE FROM revisions WHERE id < new.id
      AND id > coalesce((SELECT id FROM revisions WHERE id < new.id AND time < new.time ORDER BY id DESC LIMIT 1), 0);
    DELETE FROM revisions WHERE id <= new.id - 10000;
  END;
  CREATE TRIGGER event_changed AFTER UPDATE ON events BEGIN
    INSERT INTO revisions (time) VALUES (min(old.time * old.timed, new.time * new.timed));
  END;
  CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN
    INSERT INTO revisions (time) VALUES (old.time * old.timed);
  END;
  CREATE TRIGGER edit_changed AFTER UPDATE ON edits BEGIN
    INSERT INTO revisions (time) SELECT time * timed FROM events WHERE row = new.event;
  END;
  CREATE TRIGGER subagent_changed BEFORE INSERT ON subagents
    WHEN EXISTS (SELECT 1 FROM subagents WHERE id = new.id AND type IS NOT new.type) BEGIN
    INSERT INTO revisions (time) SELECT time * timed FROM events WHERE subagent = new.id ORDER BY 1 LIMIT 1;
  END;
  CREATE TRIGGER audit_log_moved AFTER UPDATE OF path ON inputs WHEN new.kind = 'audit-log' AND new.path <> old.path BEGIN
    INSERT INTO revisions (time) VALUES (0);
  END;

  CREATE TABLE purposes (
    session INTEGER NOT NULL REFERENCES names,
    key TEXT NOT NULL,
    build TEXT NOT NULL,
    last_event INTEGER NOT NULL,
    text TEXT,
    PRIMARY KEY (session, key)
  ) WITHOUT ROWID;
  -- A purpose comes from its session's words. A new event shows in \`last_event\`, and these see every other change.
  CREATE TRIGGER purposes_after_event_update AFTER UPDATE ON events BEGIN
    DELETE FROM purposes WHERE session IN (old.session, new.session);
  END;
  CREATE TRIGGER purposes_after_event_delete AFTER DELETE ON events BEGIN
    DELETE FROM purposes WHERE session = old.session;
  END;
  CREATE TRIGGER purposes_after_reason_insert AFTER INSERT ON reasons WHEN EXISTS (SELECT 1 FROM purposes) BEGIN
    DELETE FROM purposes WHERE session = (SELECT session FROM events WHERE row = new.event);
  END;
  CREATE TRIGGER purposes_after_reason_delete AFTER DELETE ON reasons BEGIN
    DELETE FROM purposes WHERE session = (SELECT session FROM events WHERE row = old.event);
  END;
  CREATE TRIGGER purposes_after_title AFTER UPDATE OF title ON sessions WHEN new.title IS NOT old.title BEGIN
    DELETE FROM purposes WHERE session = new.id;
  END;
  CREATE TRIGGER purposes_after_subagent AFTER INSERT ON subagents BEGIN
    DELETE FROM purposes WHERE session = new.session;
  END;
  `,
];

/** The bit that each source has in `events.sources`. */
export const SOURCE_BITS = { transcript: 1, hook: 2, 'audit-log': 4 } as const;

/** The least `exactness` of an event whose edits were seen on disk. */
export const OBSERVED_EXACTNESS = 1000;
