package sqldb

import (
	"strings"
	"testing"
	"time"
)

func TestAFailedShredEnds(t *testing.T) {
	const overwritesAll, overwritesWhenFree = 1, 2
	f := newSQLite(t)
	var during, afterwards int
	err := f.write(func(tx *Session) {
		tx.Shred(func() {
			tx.Get(`PRAGMA secure_delete`).Scan(&during)
			tx.Exec(`DELETE FROM zapyflow.absent`)
		})
	})
	failsWith(t, "the shred", err, ErrPermanent)
	check(t, f.write(func(tx *Session) { tx.Get(`SELECT * FROM pragma_secure_delete`).Scan(&afterwards) }))
	equal(t, "secure_delete", []int{during, afterwards}, []int{overwritesAll, overwritesWhenFree})
}

func TestAFullDiskFailsTheCheckUntilAWritePasses(t *testing.T) {
	f := newSQLite(t)
	now := time.Now()
	f.DB.(*sqliteDB).health.now = func() time.Time { return now }
	onWriter := func(pragma string) {
		check(t, f.DB.(*sqliteDB).writer.borrow(t.Context(), func(c *sqliteConn) error { return c.script(pragma) }))
	}
	check(t, f.CheckWritable(t.Context()))

	onWriter(`PRAGMA max_page_count = 1`)
	failsWith(t, "a write", f.exec(insertThing, 1, strings.Repeat("x", 1<<20), 1), errDisk)
	failsWith(t, "the check, though a small write would pass", f.CheckWritable(t.Context()), errDisk)

	onWriter(`PRAGMA query_only = ON`)
	now = now.Add(diskFailureLasts)
	failsWith(t, "the check, while every write fails", f.CheckWritable(t.Context()), errDisk)

	onWriter(`PRAGMA query_only = OFF`)
	now = now.Add(diskFailureLasts)
	check(t, f.CheckWritable(t.Context()))

	// A check that wrote would fail here.
	onWriter(`PRAGMA query_only = ON`)
	now = now.Add(time.Hour)
	check(t, f.CheckWritable(t.Context()))
}
