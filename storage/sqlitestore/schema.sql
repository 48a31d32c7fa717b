-- A key is a record (version and value set) or the head of a list (neither set).
CREATE TABLE IF NOT EXISTS keys (
  key     TEXT PRIMARY KEY,
  version TEXT,
  value   BLOB,
  expires INTEGER -- Unix ms; NULL is never
);
CREATE INDEX IF NOT EXISTS keys_by_expiry ON keys (expires) WHERE expires IS NOT NULL;

-- A list's seq has no gaps: items leave only from the front.
CREATE TABLE IF NOT EXISTS items (
  key   TEXT NOT NULL REFERENCES keys ON DELETE CASCADE,
  seq   INTEGER NOT NULL,
  value BLOB NOT NULL,
  PRIMARY KEY (key, seq)
);

CREATE TABLE IF NOT EXISTS due (
  key    TEXT NOT NULL,
  member TEXT NOT NULL,
  at     INTEGER NOT NULL, -- Unix ms
  PRIMARY KEY (key, member)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS due_by_time ON due (key, at);
