-- The days that a referral gains in its tier: see core/triage/order.py. This column and `place` are filled when the
-- store is next opened, because the version of the order has changed.
ALTER TABLE referrals ADD COLUMN head_start INTEGER NOT NULL DEFAULT 0;

-- The day by which a patient with no date was promised a call.
ALTER TABLE referrals ADD COLUMN hear_by TEXT;

-- Booking reads the patients with no date in order, and the recent referrals, from which it expects the coming ones.
CREATE INDEX referrals_undated ON referrals (level, place, referred_on, number)
    WHERE state IN ('waiting', 'missed') AND NOT child;
CREATE INDEX referrals_recent ON referrals (referred_on, level, head_start) WHERE state != 'voided' AND NOT child;

DROP INDEX referrals_overdue;
CREATE INDEX referrals_overdue ON referrals (level, due) WHERE state IN ('waiting', 'booked', 'missed');

-- The diary is counted from this index alone.
DROP INDEX referrals_slots;
CREATE INDEX referrals_slots ON referrals (appointment, level, head_start) WHERE appointment IS NOT NULL;
