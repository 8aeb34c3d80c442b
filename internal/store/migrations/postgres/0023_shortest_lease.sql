-- Microseconds. Nodes with another --attempt-timeout stretch their claims' leases to it.
ALTER TABLE zapyflow.state ADD COLUMN shortest_lease bigint NOT NULL DEFAULT 0;
