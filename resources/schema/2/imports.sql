-- Rows of a spreadsheet that a person must look at. Each stays on the "To check" list until it is settled.
CREATE TABLE to_check (
    id INTEGER PRIMARY KEY,
    content TEXT NOT NULL, -- JSON: a core.exchange.importing.to_check.Held, with the row's cells
    held_on TEXT NOT NULL,
    worrying INTEGER NOT NULL, -- only a clinician may dismiss it
    worry REAL NOT NULL, -- the highest is listed first
    appointment TEXT, -- the date that she was promised
    words TEXT NOT NULL, -- her name, numbers and contacts, folded for searching
    hasten INTEGER REFERENCES referrals, -- set for a likely cancer who is saved, and needs only an earlier date
    settled TEXT, -- 'completed', 'dismissed' or 'replaced'
    settled_on TEXT,
    settled_by TEXT,
    settled_note TEXT -- the referral that it became, or the reason for dismissing it
);
-- It holds all that counting the rows and their promised dates reads, since each row's content is large.
CREATE INDEX to_check_open ON to_check (worry DESC, appointment, hasten, worrying, settled) WHERE settled IS NULL;
