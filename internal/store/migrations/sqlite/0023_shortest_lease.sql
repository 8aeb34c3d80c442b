-- Microseconds. It matters only where several nodes share a database.
ALTER TABLE state ADD COLUMN shortest_lease INTEGER NOT NULL DEFAULT 0;
