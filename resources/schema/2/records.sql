-- A row for each restore in the history of these records. With none, they are the original.
CREATE TABLE restores (
    id INTEGER PRIMARY KEY,
    generation TEXT NOT NULL, -- random, so that two restores of one backup differ
    restored_at TEXT NOT NULL, -- local time with its offset
    backup_made_at TEXT NOT NULL,
    backup_event INTEGER NOT NULL -- the last audit event that the backup held
);

-- The whole decision, compressed: see core/records/decisions.py. Where this is set, `decision` holds only the proposed
-- tier, the override and the plan.
ALTER TABLE assessments ADD COLUMN packed_decision BLOB;
